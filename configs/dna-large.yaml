# The defaults for more than a million bases of DNA or RNA: a lighter kernel
extends: dna
kernels:
  one-strand: {type: spectrum, k: 6}
  both-strands: {type: spectrum, k: 6, reverse_complement: true}
