data: {corpus: viral, kind: protein, task: multiclass}
kernels:
  letters: {type: spectrum, alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    normalize: true, k: 1}
models:
  svm: {type: svm, input: letters, C: 1.0, class_weight: null, multiclass: ovr, solver: smo, tol: 0.001,
    title: SVM}
evaluation: {inner_folds: 5, group_similar: false}
seed: 0
