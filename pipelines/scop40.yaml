# Fold recognition on SCOP40: the 218 folds with ten or more domains, cross-validated
data: {corpus: scop40}
features:
  counts: {type: kmers, k: 3}
kernels:
  mismatch: {type: mismatch, k: 5, m: 1}
models:
  nb: {type: naive_bayes, input: counts}
  tree: {type: tree, input: counts, select: 1000}
  knn: {type: knn, input: mismatch, k: 5}
  svm: {type: svm, input: mismatch}
