# Added to the defaults for numeric targets: support vector regression, and no naive Bayes
models:
  svm: {type: svr, input: kernel, relative: true, tune: {C: [0.3, 1, 3, 10, 100], epsilon: [0.03, 0.1, 0.3]}}
  nb: null
