# The defaults for proteins
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
kernels:
  kernel: {type: mismatch, k: 5, m: 1}
