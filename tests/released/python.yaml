# The Python interface in the first release (commit 7f4d9cc).
# This record is never regenerated: if a test fails against it, mend the code.
# `* name` is keyword-only. Under `results`, null marks an attribute and a list a method's parameters.
names:
  seqsvm: [Error, Model, Run, load, run]
  seqsvm.kernels: [Cosine, Edit, GappyPair, Linear, LocalAlignment, Matern, Mismatch, Polynomial, Precomputed,
    Product, Rbf, Repair, Sigmoid, Spectrum, Substring, Sum, check_mercer, eigen_features]
  seqsvm.learners: [GLM, KNN, RVM, SVM, SVR, KMedoids, NaiveBayes, Ridge, Tree]
  seqsvm.sklearn: [KernelSVC, KernelSVR, KernelTransformer]
  seqsvm.cli: [main]
signatures:
  seqsvm.load: [path]
  seqsvm.run: [pipeline, out=None, overrides=None, '* threads=None', '* memory=None', '* cache=True', '* scheduler=None']
  seqsvm.kernels.Cosine.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Edit.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.GappyPair.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Linear.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.LocalAlignment.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Matern.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Mismatch.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Polynomial.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Precomputed.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Product.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Rbf.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Repair.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Sigmoid.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Spectrum.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Substring.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.Sum.gram: [xs, ys=None, '* dtype=''float64''']
  seqsvm.kernels.check_mercer: [matrix]
  seqsvm.kernels.eigen_features: [matrix]
  seqsvm.learners.GLM.fit: [gram, y=None]
  seqsvm.learners.KNN.fit: [gram, y=None]
  seqsvm.learners.RVM.fit: [gram, y=None]
  seqsvm.learners.SVM.fit: [gram, y=None]
  seqsvm.learners.SVR.fit: [gram, y=None]
  seqsvm.learners.KMedoids.fit: [gram, y=None]
  seqsvm.learners.NaiveBayes.fit: [gram, y=None]
  seqsvm.learners.Ridge.fit: [gram, y=None]
  seqsvm.learners.Tree.fit: [gram, y=None]
  seqsvm.sklearn.KernelSVC: [kernel=None, '* C=1.0', '* class_weight=None', '* multiclass=''ovr''', '* solver=''auto''',
    '* tol=0.001']
  seqsvm.sklearn.KernelSVR: [kernel=None, '* C=1.0', '* epsilon=0.1', '* tol=0.001']
  seqsvm.sklearn.KernelTransformer: [kernel=None]
  seqsvm.cli.main: []
settings:
  seqsvm.kernels.Cosine: {kernel: null}
  seqsvm.kernels.Edit: {alphabet: protein, first: null, last: null, scale: 100.0}
  seqsvm.kernels.GappyPair: {alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    normalize: true, max_distance: 10}
  seqsvm.kernels.Linear: {}
  seqsvm.kernels.LocalAlignment: {alphabet: protein, first: null, last: null, matrix: null, gap_open: 11.0,
    gap_extend: 1.0, beta: 0.5, normalize: true}
  seqsvm.kernels.Matern: {kernel: null, nu: 1.5, length_scale: 1.0}
  seqsvm.kernels.Mismatch: {alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    normalize: true, k: 5, m: 1}
  seqsvm.kernels.Polynomial: {kernel: null, gamma: 1.0, degree: 2, offset: 1.0}
  seqsvm.kernels.Precomputed: {format: null, ids: null, column_ids: null}
  seqsvm.kernels.Product: {}
  seqsvm.kernels.Rbf: {kernel: null, sigma: 1.0, covariance: null}
  seqsvm.kernels.Repair: {kernel: null, method: clip}
  seqsvm.kernels.Sigmoid: {kernel: null, gamma: 1.0, offset: 0.0}
  seqsvm.kernels.Spectrum: {alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    normalize: true, k: 3}
  seqsvm.kernels.Substring: {alphabet: protein, first: null, last: null, reverse_complement: false, fold_text: false,
    normalize: true, decay: 1.0, min_length: 1, max_length: null, weights: null}
  seqsvm.kernels.Sum: {weights: null}
  seqsvm.learners.GLM: {loss: null, huber_delta: 1.0, norm: l2, penalty: 1.0, centroids: null, grid: null, tol: 1.0e-06,
    max_iterations: 10000, seed: 0}
  seqsvm.learners.KNN: {k: 5, weights: similarity}
  seqsvm.learners.RVM: {tol: 0.001, max_iterations: 10000}
  seqsvm.learners.SVM: {C: 1.0, class_weight: null, multiclass: ovr, solver: auto, tol: 0.001}
  seqsvm.learners.SVR: {C: 1.0, epsilon: 0.1, tol: 0.001, relative: false}
  seqsvm.learners.KMedoids: {k: 8, starts: 10, seed: 0}
  seqsvm.learners.NaiveBayes: {distribution: null, smoothing: 1.0, select: null}
  seqsvm.learners.Ridge: {penalty: 1.0, bias: false, solver: auto}
  seqsvm.learners.Tree: {select: null, min_leaf: 5, max_depth: null, seed: 0}
required:
  seqsvm.kernels.Precomputed: {path: matrix.npz}
results:
  run: {metrics: null, models: null, folder: null}
  model:
    categories: null
    predict: [items]
    decision_function: [items]
    predict_proba: [items]
    save: [path]
  fitted:
    categories: null
    summary: null
    converged: null
    decision_function: [gram, diagonal=None]
    predict: [gram, diagonal=None]
  summary: {problems: null, vectors: null, iterations: null, converged: null, margins: null, objectives: null,
    solver: null, advice: null}
  mercer_check: {symmetric: null, smallest: null, largest: null, definite: null}
  classifier:
    fit: [X, y]
    get_params: [deep=True]
    set_params: ['**params']
    kernel: null
    kernel_: null
    n_features_in_: null
    predict: [X]
    decision_function: [X]
    score: [X, y, sample_weight=None]
    classes_: null
    support_: null
    n_iter_: null
    C: null
    class_weight: null
    multiclass: null
    solver: null
    tol: null
  regressor:
    fit: [X, y]
    get_params: [deep=True]
    set_params: ['**params']
    kernel: null
    kernel_: null
    n_features_in_: null
    predict: [X]
    score: [X, y, sample_weight=None]
    support_: null
    n_iter_: null
    C: null
    epsilon: null
    tol: null
  transformer:
    fit: [X, y=None]
    get_params: [deep=True]
    set_params: ['**params']
    kernel: null
    kernel_: null
    n_features_in_: null
    transform: [X]
    fit_transform: [X, y=None]
    get_feature_names_out: [input_features=None]
