# Added to the defaults for numeric targets: support vector and ridge regression
models:
  svm: {type: svr, input: kernel, tune: {C: [0.1, 1, 10, 100, 1000], epsilon: [0.01, 0.1, 1]}}
  nb: null
