# The standard preset for rows of numbers: a searched mix of a linear kernel and of RBF kernels of four widths
extends: [vectors]
kernels:
  linear: {type: linear, input: scaled}
  wide: {type: rbf, input: linear, sigma: auto}
  medium: {type: rbf, input: linear, sigma: auto, factor: 0.4}
  narrow: {type: rbf, input: linear, sigma: auto, factor: 0.15}
  narrowest: {type: rbf, input: linear, sigma: auto, factor: 0.05}
  kernel: {type: sum, input: [wide, medium, narrow, narrowest, linear], weights: search}
