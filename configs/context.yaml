# Two kernels over the columns of data.columns.context, to add to a sum
features:
  context: {type: context}
kernels:
  context-linear: {type: linear, input: context}
  context-rbf: {type: rbf, input: context, sigma: auto}
