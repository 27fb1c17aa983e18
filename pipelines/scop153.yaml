# Remote homology on SCOP 1.53: 54 tasks, three string kernels and the baselines
data: {corpus: scop153}
features:
  counts: {type: kmers, k: 3}
kernels:
  spectrum3: {type: spectrum, k: 3}
  mismatch51: {type: mismatch, k: 5, m: 1}
  substrings: {type: substring}
models:
  nb: {type: naive_bayes, input: counts}
  tree: {type: tree, input: counts, select: 1000}
  knn: {type: knn, input: mismatch51, k: 30}
  spectrum: {type: svm, input: spectrum3, title: Spectrum(3)}
  mismatch: {type: svm, input: mismatch51, title: "Mismatch(5,1)"}
  substring: {type: svm, input: substrings, title: All substrings}
