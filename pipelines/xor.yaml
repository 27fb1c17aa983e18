# XOR in two dimensions: no line separates it, but an RBF network with four centroids does
data:
  train: data/xor.csv
  kind: vectors
  columns: {content: [x1, x2], label: label}
kernels:
  linear: {type: linear}
  quadratic: {type: polynomial, degree: 2}
  rbf: {type: rbf, sigma: 1}
models:
  linear-svm: {type: svm, input: linear, title: Linear SVM}
  quadratic-svm: {type: svm, input: quadratic, title: Quadratic SVM}
  svm: {type: svm, input: rbf, title: RBF SVM}
  network: {type: glm, input: rbf, centroids: 4, penalty: 0.1, title: RBF network}
  rvm: {type: rvm, input: rbf}
evaluation: {folds: 5}
