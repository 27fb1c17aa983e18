# Added last for numeric targets on rows of numbers: the kernel's width is tuned too
models:
  svm: {tune: {kernel.sigma: [0.15, 0.5, 1.5, 5, 15, 50, auto]}}
