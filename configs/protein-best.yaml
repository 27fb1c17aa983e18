# The best preset for proteins: the standard candidates, and ESM-2 embeddings
extends: protein-standard
features:
  embeddings: {type: embedding, model: facebook/esm2_t6_8M_UR50D}
  unit-embeddings: {type: standardize, input: embeddings, unit_length: true}
kernels:
  esm: {type: rbf, input: unit-embeddings, sigma: 0.707}
  kernel:
    input:
      - esm
      - k-mers
      - k-mers-termini-and-properties
      - near-pairs
      - start
      - end
      - composition
      - first-positions
      - alignment
      - homology
      - fold
