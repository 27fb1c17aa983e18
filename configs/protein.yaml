# The defaults for proteins: a mismatch kernel, gappy pairs, and gappy pairs near the N-terminus
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
kernels:
  mismatch: {type: mismatch, k: 5, m: 1}
  pairs: {type: gappy_pair, max_distance: 30}
  start: {type: gappy_pair, max_distance: 10, first: 40}
  kernel: {type: sum, input: [mismatch, pairs, start], weights: [0.3, 0.55, 0.15]}
