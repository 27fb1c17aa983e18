# The standard preset for proteins: a searched mix of k-mers, composition, both termini and local alignment
extends: protein
kernels:
  near-pairs: {type: gappy_pair, max_distance: 10}
  end: {type: gappy_pair, max_distance: 10, last: 40}
  letters: {type: spectrum, k: 1}
  composition: {type: rbf, input: letters, sigma: auto, factor: 0.5}
  first-letters: {type: spectrum, k: 1, first: 25}
  start-composition: {type: rbf, input: first-letters, sigma: auto, factor: 0.5}
  first-positions: {type: positional, k: 1, matrix: BLOSUM62, span: 30}
  last-positions: {type: positional, k: 3, anchor: end, span: 4}
  alignment: {type: local_alignment}
  kernel:
    input:
      - pairs
      - near-pairs
      - mismatch
      - start
      - end
      - composition
      - start-composition
      - first-positions
      - last-positions
      - alignment
    weights: search
