# The standard preset for proteins: a searched mix of k-mers, homology, fold, termini and alignment
#
# K-mers gain on the other kernels as data grows, so a search on a sample underrates each by itself. They
# are therefore offered in fixed blends, whose weights were chosen on held-out training proteins.
extends: protein
features:
  descriptors: {type: descriptors}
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
  homology: {type: homology, min_bits: 26}
  fold: {type: rbf, input: descriptors, sigma: 0.707}
  k-mers: {type: sum, input: [mismatch, pairs, start], weights: [0.3, 0.55, 0.15]}
  k-mers-and-termini:
    type: sum
    input: [mismatch, pairs, start, end, composition, start-composition, last-positions]
    weights: [0.32, 0.76, 0.2, 0.07, 0.1, 0.1, 0.03]
  # Patterns of small, hydrophobic, polar, basic and acidic residues, as in helices and targeting signals
  property-runs: {type: spectrum, k: 6, alike: [AG, ILVMCFWY, STNQH, KR, DE]}
  property-pairs: {type: gappy_pair, max_distance: 10, alike: [AG, ILVMCFWY, STNQH, KR, DE]}
  property-patterns: {type: rbf, input: property-pairs, sigma: auto, factor: 0.5}
  first-regions: {type: positional, k: 1, matrix: BLOSUM62, shift: 8, span: 64}
  start-profile: {type: rbf, input: first-regions, sigma: auto, factor: 0.7}
  k-mers-termini-and-properties:
    type: sum
    input: [k-mers-and-termini, property-runs, property-patterns, start-profile]
    weights: [0.61, 0.14, 0.17, 0.2]
  kernel:
    weights: search
    input:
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
