# The defaults for documents: TF-IDF of plain words, and of numbers by their length
extends: [svm, baselines]
features:
  counts: {type: words, digits: mask}
  tfidf: {type: tfidf, input: counts, tf: sublinear, idf: smooth}
kernels:
  kernel: {type: linear, input: tfidf}
