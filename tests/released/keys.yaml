# The YAML keys, from `seqsvm schema`, in the first release (commit 7f4d9cc).
# This record is never regenerated: if a test fails against it, mend the code.
pipeline:
  extends: {takes: [string, array]}
  data: {takes: [object]}
  features: {takes: [object, 'null']}
  kernels: {takes: [object, 'null']}
  models: {takes: [object, 'null']}
  evaluation: {takes: [object]}
  seed: {takes: [integer], default: 0}
data:
  corpus: {takes: [string, 'null'], default: null}
  train: {takes: [string, 'null', array], default: null}
  test: {takes: [string, 'null', array], default: null}
  part: {takes: [all, train], default: all}
  kind: {takes: [text, protein, dna, vectors, 'null'], default: null}
  task: {takes: [multiclass, multilabel, regression, clustering, 'null'], default: null}
  positive: {takes: [string, 'null'], default: null}
  format: {takes: [csv, tsv, xlsx, jsonl, fasta, fastq, genbank, swissprot, text, lines, fasttext, libsvm, reuters,
      'null'], default: null}
  encoding: {takes: [string, 'null'], default: null}
  delimiter: {takes: [string, 'null'], default: null}
  quote: {takes: [string, 'null'], default: null}
  header: {takes: [boolean, 'null'], default: null}
  skip: {takes: [integer], default: 0}
  sheet: {takes: [string, 'null'], default: null}
  columns: {takes: [object]}
  labels: {takes: [object]}
  groups: {takes: [object, 'null'], default: null}
  folds: {takes: [object, 'null'], default: null}
  vectors: {takes: [object]}
data.columns:
  content: {takes: [string, integer, array, object, 'null'], default: null}
  label: {takes: [string, integer, array, 'null'], default: null}
  id: {takes: [string, integer, 'null'], default: null}
  group: {takes: [string, integer, 'null'], default: null}
  fold: {takes: [string, integer, 'null'], default: null}
  split: {takes: [string, integer, 'null'], default: null}
data.labels:
  from: {takes: [header, table, filename, folder, 'null'], default: null}
  pattern: {takes: [string, 'null'], default: null}
  path: {takes: [string, 'null'], default: null}
  separator: {takes: [string, 'null'], default: null}
  min_count: {takes: [integer], default: 1}
  min_groups: {takes: [integer], default: 1}
data.groups:
  from: {takes: [header, table, filename, folder, 'null'], default: null}
  pattern: {takes: [string, 'null'], default: null}
  path: {takes: [string, 'null'], default: null}
data.folds:
  from: {takes: [header, table, filename, folder, 'null'], default: null}
  pattern: {takes: [string, 'null'], default: null}
  path: {takes: [string, 'null'], default: null}
evaluation:
  folds: {takes: [integer], default: 5}
  inner_folds: {takes: [integer], default: 5}
  group_similar: {takes: [number, boolean], default: false}
features:
  type: {takes: [embedding, kmers, standardize, tfidf, words]}
  input: {takes: [string, array, 'null'], default: null}
  field: {takes: [string, 'null'], default: null}
'features: embedding':
  model: {takes: [string]}
  revision: {takes: [string, 'null'], default: null}
  window: {takes: [integer, 'null'], default: null}
  alphabet: {takes: [text, protein, dna], default: text}
'features: kmers':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  reverse_complement: {takes: [boolean], default: false}
  fold_text: {takes: [boolean], default: true}
  k: {takes: [integer], default: 3}
  min_k: {takes: [integer, 'null'], default: null}
  min_df: {takes: [integer], default: 1}
'features: standardize':
  center: {takes: [boolean, 'null'], default: null}
  scale: {takes: [boolean], default: true}
  unit_length: {takes: [boolean], default: false}
'features: tfidf':
  tf: {takes: [log, sublinear, raw, binary], default: log}
  idf: {takes: [plain, smooth, none], default: plain}
  normalize: {takes: [boolean], default: true}
'features: words':
  ngrams: {takes: [integer], default: 1}
  lowercase: {takes: [boolean], default: true}
  min_length: {takes: [integer], default: 2}
  digits: {takes: [drop, keep, mask], default: drop}
  symbols: {takes: [boolean], default: false}
  stop_words: {takes: [english, array, 'null'], default: null}
  stem: {takes: [porter, lancaster, arabic, danish, dutch, english, finnish, french, german, hungarian, italian,
      norwegian, portuguese, romanian, russian, spanish, swedish, 'null'], default: null}
  min_df: {takes: [integer], default: 1}
  max_df: {takes: [number], default: 1.0}
  max_terms: {takes: [integer, 'null'], default: null}
kernels:
  type: {takes: [cosine, edit, gappy_pair, linear, local_alignment, matern, mismatch, polynomial, precomputed,
      product, rbf, repair, sigmoid, spectrum, substring, sum]}
  input: {takes: [string, array, 'null'], default: null}
  field: {takes: [string, 'null'], default: null}
'kernels: cosine': {}
'kernels: edit':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  scale: {takes: [number], default: 100.0}
'kernels: gappy_pair':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  reverse_complement: {takes: [boolean], default: false}
  fold_text: {takes: [boolean], default: false}
  normalize: {takes: [boolean], default: true}
  max_distance: {takes: [integer], default: 10}
'kernels: linear': {}
'kernels: local_alignment':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  matrix: {takes: [string, 'null'], default: null}
  gap_open: {takes: [number], default: 11.0}
  gap_extend: {takes: [number], default: 1.0}
  beta: {takes: [number], default: 0.5}
  normalize: {takes: [boolean], default: true}
'kernels: matern':
  nu: {takes: [number], default: 1.5}
  length_scale: {takes: [number], default: 1.0}
'kernels: mismatch':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  reverse_complement: {takes: [boolean], default: false}
  fold_text: {takes: [boolean], default: false}
  normalize: {takes: [boolean], default: true}
  k: {takes: [integer], default: 5}
  m: {takes: [integer], default: 1}
'kernels: polynomial':
  gamma: {takes: [number], default: 1.0}
  degree: {takes: [integer], default: 2}
  offset: {takes: [number], default: 1.0}
'kernels: precomputed':
  path: {takes: [string]}
  format: {takes: [npz, npy, tsv, csv, libsvm, 'null'], default: null}
  ids: {takes: [string, 'null'], default: null}
  column_ids: {takes: [string, 'null'], default: null}
'kernels: product': {}
'kernels: rbf':
  sigma: {takes: [number, array], default: 1.0}
  covariance: {takes: [array, 'null'], default: null}
'kernels: repair':
  method: {takes: [clip, flip], default: clip}
'kernels: sigmoid':
  gamma: {takes: [number], default: 1.0}
  offset: {takes: [number], default: 0.0}
'kernels: spectrum':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  reverse_complement: {takes: [boolean], default: false}
  fold_text: {takes: [boolean], default: false}
  normalize: {takes: [boolean], default: true}
  k: {takes: [integer], default: 3}
'kernels: substring':
  alphabet: {takes: [protein, dna, text], default: protein}
  first: {takes: [integer, 'null'], default: null}
  last: {takes: [integer, 'null'], default: null}
  reverse_complement: {takes: [boolean], default: false}
  fold_text: {takes: [boolean], default: false}
  normalize: {takes: [boolean], default: true}
  decay: {takes: [number], default: 1.0}
  min_length: {takes: [integer], default: 1}
  max_length: {takes: [integer, 'null'], default: null}
  weights: {takes: [array, 'null'], default: null}
'kernels: sum':
  weights: {takes: [array, auto, 'null'], default: null}
models:
  type: {takes: [glm, kmedoids, knn, naive_bayes, ridge, rvm, svm, svr, tree]}
  input: {takes: [string, array, 'null'], default: null}
  field: {takes: [string, 'null'], default: null}
  title: {takes: [string, 'null'], default: null}
  tune: {takes: [object, 'null'], default: null}
  probabilities: {takes: [boolean], default: false}
  threshold: {takes: [f1, number, object, 'null'], default: null}
  at_least_one: {takes: [boolean], default: false}
  abstain_below: {takes: [number, 'null'], default: null}
models.threshold:
  precision: {takes: [number]}
'models: glm':
  loss: {takes: [logistic, squared, huber, 'null'], default: null}
  huber_delta: {takes: [number], default: 1.0}
  norm: {takes: [l1, l2], default: l2}
  penalty: {takes: [number], default: 1.0}
  centroids: {takes: [integer, array, 'null'], default: null}
  grid: {takes: [integer, 'null'], default: null}
  tol: {takes: [number], default: 1.0e-06}
  max_iterations: {takes: [integer], default: 10000}
  seed: {takes: [integer], default: 0}
'models: kmedoids':
  k: {takes: [integer], default: 8}
  starts: {takes: [integer], default: 10}
  seed: {takes: [integer], default: 0}
'models: knn':
  k: {takes: [integer], default: 5}
  weights: {takes: [similarity, uniform], default: similarity}
'models: naive_bayes':
  distribution: {takes: [multinomial, gaussian, 'null'], default: null}
  smoothing: {takes: [number], default: 1.0}
  select: {takes: [integer, 'null'], default: null}
'models: ridge':
  penalty: {takes: [number], default: 1.0}
  bias: {takes: [boolean], default: false}
  solver: {takes: [auto, primal, dual], default: auto}
'models: rvm':
  tol: {takes: [number], default: 0.001}
  max_iterations: {takes: [integer], default: 10000}
'models: svm':
  C: {takes: [number], default: 1.0}
  class_weight: {takes: [balanced, object, 'null'], default: null}
  multiclass: {takes: [ovr, ovo], default: ovr}
  solver: {takes: [auto, smo, linear], default: auto}
  tol: {takes: [number], default: 0.001}
'models: svr':
  C: {takes: [number], default: 1.0}
  epsilon: {takes: [number], default: 0.1}
  tol: {takes: [number], default: 0.001}
  relative: {takes: [boolean], default: false}
'models: tree':
  select: {takes: [integer, 'null'], default: null}
  min_leaf: {takes: [integer], default: 5}
  max_depth: {takes: [integer, 'null'], default: null}
  seed: {takes: [integer], default: 0}
