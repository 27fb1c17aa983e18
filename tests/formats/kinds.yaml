# For each kind of data in kinds.py, stages that between them use every stage type and every form of state.
text:
  features: &words
    counts: {type: words, stem: porter, stop_words: english, ngrams: 2, min_df: 2}
    tfidf: {type: tfidf, input: counts}
  kernels:
    linear: {type: linear, input: tfidf}
    cosine: {type: cosine, input: counts}
  models:
    svm: {type: svm, input: linear, probabilities: true, abstain_below: 0.4}
    pairs: {type: svm, input: cosine, multiclass: ovo, probabilities: true}
    rows: {type: svm, input: linear, solver: linear}
    nb: {type: naive_bayes, input: counts}
    knn: {type: knn, input: linear}
    tree: {type: tree, input: counts, min_leaf: 2}
tags:
  features: *words
  models:
    svm: {type: svm, input: tfidf, threshold: f1, at_least_one: true, probabilities: true}
    nb: {type: naive_bayes, input: counts, select: 5}
    tree: {type: tree, input: counts, min_leaf: 2}
protein:
  features:
    kmers: {type: kmers, k: 1}
  kernels:
    spectrum1: {type: spectrum, k: 1}
    mismatch4: {type: mismatch, k: 4, m: 1}
    gappy: {type: gappy_pair, max_distance: 2, first: 30}
    substrings: {type: substring, decay: 0.8}
    aligned: {type: local_alignment}
    edits: {type: edit}
    repaired: {type: repair, input: edits}
    mixed: {type: sum, input: [mismatch4, gappy], weights: auto}
    letters: {type: sum, input: [spectrum1, spectrum1]}
    joint: {type: product, input: [substrings, aligned]}
  models:
    weights: {type: svm, input: letters}
    sum: {type: svm, input: mixed}
    product: {type: svm, input: joint}
    edit: {type: ridge, input: repaired}
    nb: {type: naive_bayes, input: kmers}
dna:
  kernels:
    kernel: {type: spectrum, k: 4, reverse_complement: true}
  models:
    svm: {type: svm, input: kernel, threshold: 0.1}
vectors:
  features:
    scaled: {type: standardize}
  kernels:
    rbf: {type: rbf, input: scaled, sigma: [1, 2]}
    matern: {type: matern, nu: 1.2}
    polynomial: {type: polynomial, degree: 2}
    sigmoid: {type: sigmoid}
  models:
    svm: {type: svm, input: sigmoid}
    glm: {type: glm, input: rbf, centroids: 4}
    rvm: {type: rvm, input: matern}
    ridge: {type: ridge, input: polynomial}
    nb: {type: naive_bayes}
values:
  kernels:
    rbf: {type: rbf}
  models:
    svr: {type: svr, input: rbf}
    rvm: {type: rvm, input: rbf}
    knn: {type: knn, input: rbf}
    tree: {type: tree}
clusters:
  models:
    kmedoids: {type: kmedoids}
supplied:
  kernels:
    own: {type: precomputed, path: matrix.csv}
  models:
    svm: {type: svm, input: own}
embedded:
  features:
    esm: {type: embedding, model: facebook/esm2_t6_8M_UR50D}
  kernels:
    embedded: {type: cosine, input: esm}
    letters: {type: spectrum, k: 1}
    both: {type: sum, input: [embedded, letters]}
  models:
    svm: {type: svm, input: both}
placed:
  kernels:
    gapped: {type: gapped_kmer, l: 5, k: 3, masks: 3, reverse_complement: true}
    exact: {type: positional, k: 2}
    shifted: {type: positional, k: 2, shift: 4, anchor: end, span: 8}
    all: {type: sum, input: [gapped, exact, shifted]}
  models:
    svm: {type: svm, input: all}
variants:
  features:
    regions: {type: substitutions, spread: 1}
    residues: {type: substitutions, describe: residues}
  kernels:
    additive: {type: positional, k: 1, matrix: BLOSUM62, normalize: false}
    curved: {type: rbf, input: additive, sigma: auto}
    region: {type: linear, input: regions}
    residue: {type: linear, input: residues}
    all: {type: sum, input: [curved, region, residue]}
  models:
    ridge: {type: ridge, input: all, bias: true}
context:
  features:
    columns: {type: context}
  models:
    svm: {type: svm, input: columns}
phrases:
  features:
    pairs: {type: words, ngrams: 2, symbols: true}
    pieces: {type: kmers, min_k: 2, k: 4, within_words: true}
  kernels:
    on-pairs: {type: cosine, input: pairs}
    on-pieces: {type: cosine, input: pieces}
    all: {type: sum, input: [on-pairs, on-pieces]}
  models:
    svm: {type: svm, input: all}
homologues:
  kernels:
    relatives: {type: homology}
  models:
    svm: {type: svm, input: relatives}
    knn: {type: knn, input: relatives, k: 1}
    hit: {type: best_hit}
nearest:
  features:
    counts: {type: words}
  models:
    svm: {type: svm, input: counts, keep_items: true}
none:
  features:
    counts: {type: words}
  models:
    svm: {type: svm, input: counts}
shuffles:
  kernels:
    words: {type: spectrum, k: 4}
  models:
    svm: {type: svm, input: words}
cautious:
  kernels:
    linear: {type: linear}
  models:
    svm: {type: svm, input: linear, C: 0.1, probabilities: true, precision: 0.93}
familiar:
  features:
    counts: {type: words}
  models:
    svm: {type: svm, input: counts}
    nb: {type: naive_bayes, input: counts}
families:
  kernels:
    relatives: {type: homology}
  models:
    svm: {type: svm, input: relatives}
described:
  features:
    descriptors: {type: descriptors}
  kernels:
    fold: {type: rbf, input: descriptors, sigma: 0.707}
  models:
    svm: {type: svm, input: fold}
lineages:
  kernels:
    kmers: {type: spectrum, k: 5}
  models:
    svm: {type: svm, input: kmers, precision: 0.8}
folded:
  kernels:
    words: {type: mismatch, k: 3, m: 1}
    placed: {type: positional, k: 2, shift: 40}
  models:
    windows: {type: svm, input: words, C: 0.1}
    positions: {type: svm, input: placed, C: 0.1}
sparse:
  features:
    counts: {type: words}
  models:
    svm: {type: svm, input: counts, C: 0.01}
letters:
  kernels:
    misspelt: {type: mismatch, k: 3, m: 1}
  models:
    svm: {type: svm, input: misspelt}
grid:
  kernels:
    wide: {type: rbf}
    narrow: {type: rbf, sigma: 0.0001}
  models:
    glm: {type: glm, input: wide, grid: 3}
    knn: {type: knn, input: narrow}
ratings:
  features:
    counts: {type: words}
  models:
    svr: {type: svr, input: counts, keep_items: true}
activities:
  kernels:
    letters: {type: spectrum, k: 1}
  models:
    svr: {type: svr, input: letters, keep_items: true}
own:
  features:
    counts: {type: words}
    centred: {type: standardize, input: counts, center: true}
  kernels:
    strings: {type: stored_shared_words}
    sparse: {type: stored_dot, input: counts}
    dense: {type: stored_dot, input: centred}
    all: {type: sum, input: [strings, sparse, dense]}
  models:
    svm: {type: svm, input: all}
embedded_locally:
  features:
    vectors: {type: embedding, model: encoder, prefix: "say: "}
  models:
    svm: {type: svm, input: vectors}
