# The defaults for DNA and RNA
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 6}
kernels:
  kernel: {type: mismatch, k: 8, m: 1}
