# Remote homology on SCOP 1.53 with gappy pairs, local alignment and their mean; takes minutes
data: {corpus: scop153}
kernels:
  pairs: {type: gappy_pair, max_distance: 150}
  aligned: {type: local_alignment}
  both: {type: sum, input: [pairs, aligned]}
models:
  gappy: {type: svm, input: pairs, C: 10, title: Gappy pairs}
  alignment: {type: svm, input: aligned, C: 10, title: Local alignment}
  svm: {type: svm, input: both, C: 10, title: Their mean}
