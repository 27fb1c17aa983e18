# Regression on a noisy sinc: how many training items do L2VM, L1VM, RVM and SVR keep?
data:
  train: data/sinc-train.csv
  test: data/sinc-test.csv # free of noise, so the error is the distance from the true curve
  kind: vectors
  task: regression
  columns: {content: x, label: y}
kernels:
  rbf: {type: rbf, sigma: 2}
models:
  l2vm: {type: glm, input: rbf, norm: l2, penalty: 0.1, title: L2VM}
  l1vm: {type: glm, input: rbf, norm: l1, penalty: 0.1, title: L1VM}
  rvm: {type: rvm, input: rbf}
  svr: {type: svr, input: rbf, C: 1, epsilon: 0.1}
