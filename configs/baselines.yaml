# Naive Bayes, kNN and a decision tree, over features named `counts` and a kernel named `kernel`
models:
  nb: {type: naive_bayes, input: counts, tune: {smoothing: [0.01, 0.1, 1]}}
  knn: {type: knn, input: kernel, tune: {k: [1, 5, 15, 30]}}
  tree: {type: tree, input: counts, select: 1000}
