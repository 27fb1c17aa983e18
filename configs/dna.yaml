# The defaults for DNA and RNA: a mismatch kernel on the strand as given, and on both strands
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 6}
kernels:
  one-strand: {type: mismatch, k: 10, m: 1}
  both-strands: {type: mismatch, k: 10, m: 1, reverse_complement: true}
  kernel: {type: sum, input: [one-strand, both-strands]}
