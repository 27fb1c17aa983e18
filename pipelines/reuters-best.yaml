# Reuters ApteMod with words, headline characters and MiniLM embeddings; needs the embeddings extra
#
# The kernels, weights, C and threshold were chosen by cross-validation on the training stories, which
# `--set data.part=train` repeats. More kernels (word pairs, characters of the body, the first lines)
# added nothing there. MiniLM was pretrained on public text, which may include these stories.
data: {corpus: reuters-aptemod}
features:
  stems: {type: words, stem: porter, stop_words: english}
  stem-tfidf: {type: tfidf, input: stems, tf: sublinear, idf: smooth}
  pieces: {type: kmers, field: title, min_k: 3, k: 5, min_df: 2}
  piece-tfidf: {type: tfidf, input: pieces, tf: sublinear, idf: smooth}
  minilm: {type: embedding, model: sentence-transformers/all-MiniLM-L6-v2, normalize: false}
  scaled: {type: standardize, input: minilm, unit_length: true}
kernels:
  words: {type: linear, input: stem-tfidf}
  headline: {type: linear, input: piece-tfidf}
  meaning: {type: rbf, input: scaled, sigma: 0.707}
  mixed: {type: sum, input: [words, headline, meaning], weights: [0.5, 0.17, 0.33]}
models:
  svm: {type: svm, input: mixed, C: 2, threshold: -0.1, at_least_one: true}
