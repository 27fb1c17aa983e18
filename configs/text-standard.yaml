# The standard preset for documents: a searched mix of words, word pairs and character n-grams
extends: text
features:
  phrase-counts: {type: words, ngrams: 2, min_length: 1, digits: keep, symbols: true}
  phrase-tfidf: {type: tfidf, input: phrase-counts, tf: sublinear, idf: smooth}
  character-counts: {type: kmers, min_k: 2, k: 5, within_words: true, min_df: 2}
  character-tfidf: {type: tfidf, input: character-counts, tf: sublinear, idf: smooth}
kernels:
  words: {type: linear, input: tfidf}
  word-pairs: {type: linear, input: phrase-tfidf}
  characters: {type: linear, input: character-tfidf}
  kernel: {type: sum, input: [words, word-pairs, characters], weights: search}
