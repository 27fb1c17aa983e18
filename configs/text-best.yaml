# The best preset for English documents: the standard candidates, and MiniLM embeddings
extends: text-standard
features:
  embeddings: {type: embedding, model: sentence-transformers/all-MiniLM-L6-v2}
  unit-embeddings: {type: standardize, input: embeddings, unit_length: true}
kernels:
  meaning: {type: rbf, input: unit-embeddings, sigma: 0.707}
  linear-meaning: {type: linear, input: unit-embeddings}
  kernel: {input: [words, word-pairs, characters, meaning, linear-meaning]}
