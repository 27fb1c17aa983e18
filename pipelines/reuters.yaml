# The published Reuters-21578 ModApte table, reproduced: three SVMs and three baselines
#
# These are reproduction settings, not tuned ones. The book gives no C for the RBF kernel, and 1,000 is
# the value that matches its column.
data: {corpus: reuters21578}
features:
  counts: {type: words, stem: porter, stop_words: english, min_df: 3}
  tfidf: {type: tfidf, input: counts}
kernels:
  linear: {type: linear, input: tfidf}
  rbf: {type: rbf, input: linear, sigma: 7}
models:
  nb: {type: naive_bayes, input: counts}
  tree: {type: tree, input: counts, select: 1000}
  knn: {type: knn, input: linear, k: 30}
  svm-c05: {type: svm, input: linear, C: 0.5, title: Linear SVM C=0.5}
  svm: {type: svm, input: linear, C: 1, title: Linear SVM C=1}
  svm-rbf: {type: svm, input: rbf, C: 1000, title: RBF SVM σ=7}
