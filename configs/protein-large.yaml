# The defaults for more than 20 million residues of protein: a lighter kernel
extends: protein
kernels:
  kernel: {type: gappy_pair, max_distance: 10}
