# The best preset for documents that are not in English: as text-best, with a multilingual encoder
extends: text-best
features:
  embeddings: {model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
