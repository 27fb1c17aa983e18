# Reuters-21578 ModApte with C, thresholds and probabilities learned from the training stories
data: {corpus: reuters21578}
features:
  counts: {type: words, stem: porter, stop_words: english, min_df: 3}
  tfidf: {type: tfidf, input: counts}
kernels:
  linear: {type: linear, input: tfidf}
models:
  svm: {type: svm, input: linear, tune: {C: [0.3, 1, 3, 10]}, threshold: f1, probabilities: true, title: Tuned SVM}
  plain: {type: svm, input: linear, title: Untuned SVM}
