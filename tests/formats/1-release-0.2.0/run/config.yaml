data: {corpus: viral, kind: protein, task: multiclass}
kernels:
  letters: {type: spectrum, alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    alike: null, normalize: true, k: 1}
  ends: {type: spectrum, alphabet: protein, first: 30, last: 30, reverse_complement: false, fold_text: false,
    alike: null, normalize: true, k: 1}
  mix:
    type: sum
    input: [letters, ends]
    weights: search
models:
  svm: {type: svm, input: mix, C: 1.0, class_weight: null, multiclass: ovr, solver: smo, tol: 0.001, landmarks: null,
    title: SVM, probabilities: true}
evaluation: {inner_folds: 5, group_similar: false, max_identity: null}
seed: 0
