# The defaults for rows of numbers: an RBF kernel on standardised columns
extends: [svm, baselines]
features:
  scaled: {type: standardize}
kernels:
  kernel: {type: rbf, input: scaled, sigma: auto}
models:
  svm: {tune: {C: [0.3, 1, 3, 10, 100], kernel.sigma: [0.5, 1.5, 5, 15, 50, auto]}}
  nb: {input: null, distribution: gaussian, tune: null}
  tree: {input: null}
