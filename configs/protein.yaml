# The defaults for proteins: the mean of a mismatch kernel and a gappy-pair kernel
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
kernels:
  mismatch: {type: mismatch, k: 5, m: 1}
  pairs: {type: gappy_pair, max_distance: 30}
  kernel: {type: sum, input: [mismatch, pairs]}
