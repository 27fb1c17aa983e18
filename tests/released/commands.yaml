# The commands and bundled names in the first release (commit 7f4d9cc).
# This record is never regenerated: if a test fails against it, mend the code.
commands:
  init:
    arguments: [many]
    options:
      --test: [takes a value]
      --output: [-o, takes a value]
      --content: [takes a value]
      --label: [takes a value]
      --label-from: [takes a value]
      --pattern: [takes a value]
      --separator: [takes a value]
      --kind: [takes a value]
      --task: [takes a value]
      --force: [switch]
      --help: [-h, switch]
  check:
    arguments: [one]
    options:
      --set: [takes a value]
      --memory: [takes a value]
      --help: [-h, switch]
  run:
    arguments: [many]
    options:
      --out: [takes a value]
      --set: [takes a value]
      --threads: [takes a value]
      --memory: [takes a value]
      --scheduler: [takes a value]
      --no-cache: [switch]
      --quiet: [-q, switch]
      --help: [-h, switch]
  compare:
    arguments: [many]
    options:
      --help: [-h, switch]
  gram:
    arguments: [one, one]
    options:
      --output: [-o, takes a value, required]
      --set: [takes a value]
      --threads: [takes a value]
      --memory: [takes a value]
      --scheduler: [takes a value]
      --no-cache: [switch]
      --quiet: [-q, switch]
      --help: [-h, switch]
  predict:
    arguments: [one, many]
    options:
      --output: [-o, takes a value]
      --format: [tsv, csv, jsonl, xlsx]
      --top: [takes a value]
      --rank: [takes a value]
      --keep: [takes a value]
      --set: [takes a value]
      --threads: [takes a value]
      --scheduler: [takes a value]
      --no-cache: [switch]
      --quiet: [-q, switch]
      --help: [-h, switch]
  evaluate:
    arguments: [one, many]
    options:
      --out: [takes a value]
      --set: [takes a value]
      --threads: [takes a value]
      --no-cache: [switch]
      --quiet: [-q, switch]
      --help: [-h, switch]
  explain:
    arguments: [one, optional many]
    options:
      --output: [-o, takes a value]
      --format: [text, html, tsv]
      --category: [takes a value]
      --top: [takes a value, 'default: 10']
      --limit: [takes a value]
      --set: [takes a value]
      --threads: [takes a value]
      --no-cache: [switch]
      --quiet: [-q, switch]
      --help: [-h, switch]
  inspect:
    arguments: [one]
    options:
      --help: [-h, switch]
  list:
    arguments: []
    options:
      --help: [-h, switch]
  schema:
    arguments: []
    options:
      --help: [-h, switch]
  cache:
    arguments: []
    options:
      --clear: [switch]
      --help: [-h, switch]
list:
  Pipelines: [reuters-best, reuters-r52, reuters-tuned, reuters, scop153-best, scop153-esm, scop153, scop40,
    sinc, viral, xor]
  Configs: [baselines, clustering, dna-large, dna, multilabel, protein-large, protein, regression, svm, text,
    vectors-regression, vectors]
  Corpora: [reuters-aptemod, reuters-r52, reuters21578, scop153, scop40, viral]
  Types of features: [embedding, kmers, standardize, tfidf, words]
  Types of kernels: [cosine, edit, gappy_pair, linear, local_alignment, matern, mismatch, polynomial, precomputed,
    product, rbf, repair, sigmoid, spectrum, substring, sum]
  Types of models: [glm, kmedoids, knn, naive_bayes, ridge, rvm, svm, svr, tree]
