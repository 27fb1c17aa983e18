# The candidates that defaults.py compares. Paths are inside SEQSVM_DATA.
Text:
  C: [1, 3]
  data:
    sms: {train: sms/sms.tsv, columns: {content: 2, label: 1}}
    R52: {corpus: reuters-r52}
    ModApte: {corpus: reuters21578}
  candidates:
    plain: Words, textbook TF-IDF
    smooth: Words, sublinear and smoothed
    masked: … and numbers by their length
    symbols: … and symbols and single letters
    phrases: … or word pairs
  stages:
    features:
      words: {type: words}
      numbers: {type: words, digits: mask}
      marks: {type: words, digits: mask, symbols: true, min_length: 1}
      bigrams: {type: words, digits: mask, ngrams: 2, min_df: 2}
      plain: {type: tfidf, input: words}
      smooth: {type: tfidf, input: words, tf: sublinear, idf: smooth}
      masked: {type: tfidf, input: numbers, tf: sublinear, idf: smooth}
      symbols: {type: tfidf, input: marks, tf: sublinear, idf: smooth}
      phrases: {type: tfidf, input: bigrams, tf: sublinear, idf: smooth}
Protein:
  C: [3, 10]
  data:
    viral: {corpus: viral}
    deeploc2, partition 0:
      train: deeploc2/partition0.csv
      columns: {content: sequence, label: label}
      labels: {separator: "|"}
    SCOP40, folds of 60 or more: {corpus: scop40, labels: {min_count: 60}}
  candidates:
    spectrum: Spectrum(3)
    near: Gappy pairs to 10
    mismatch: Mismatch(5,1)
    pairs: Gappy pairs to 30
    mean: The mean of the last two
    even: … and the first 40 residues, 0.43 / 0.43 / 0.14
    mostly-pairs: The same three, 0.3 / 0.55 / 0.15
  stages:
    kernels:
      spectrum: {type: spectrum, k: 3}
      near: {type: gappy_pair, max_distance: 10}
      mismatch: {type: mismatch, k: 5, m: 1}
      pairs: {type: gappy_pair, max_distance: 30}
      start: {type: gappy_pair, max_distance: 10, first: 40}
      mean: {type: sum, input: [mismatch, pairs]}
      even: {type: sum, input: [mismatch, pairs, start], weights: [0.43, 0.43, 0.14]}
      mostly-pairs: {type: sum, input: [mismatch, pairs, start], weights: [0.3, 0.55, 0.15]}
DNA:
  C: [1, 3]
  data:
    ctcf: {train: ctcf/CTCF.train.fasta, labels: {from: header, pattern: '(\d)'}}
  candidates:
    spectrum: Spectrum(6)
    shorter: Mismatch(8,1)
    one-strand: Mismatch(10,1)
    both-strands: Mismatch(10,1) on both strands
    mean: The mean of the last two
  stages:
    kernels:
      spectrum: {type: spectrum, k: 6}
      shorter: {type: mismatch, k: 8, m: 1}
      one-strand: {type: mismatch, k: 10, m: 1}
      both-strands: {type: mismatch, k: 10, m: 1, reverse_complement: true}
      mean: {type: sum, input: [one-strand, both-strands]}
