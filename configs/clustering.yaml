# Added to the defaults for clustering: k-medoids
models:
  kmedoids: {type: kmedoids, input: kernel}
  svm: null
  nb: null
  knn: null
  tree: null
