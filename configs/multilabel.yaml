# Added to the defaults for multilabel data: a threshold per category
models:
  svm: {threshold: f1}
  nb: {threshold: f1}
  knn: {threshold: f1}
