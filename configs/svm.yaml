# An SVM over a kernel named `kernel`, with C tuned and with probabilities
models:
  svm: {type: svm, input: kernel, tune: {C: [0.3, 1, 3, 10]}, probabilities: true}
