# The defaults for documents: TF-IDF of plain words
extends: [svm, baselines]
features:
  counts: {type: words}
  tfidf: {type: tfidf, input: counts}
kernels:
  kernel: {type: linear, input: tfidf}
