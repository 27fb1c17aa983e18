# The standard preset for DNA and RNA: a searched mix of motifs anywhere, k-mers by position, and homology
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 6}
kernels:
  motifs: {type: gapped_kmer, l: 11, k: 7, masks: 24, reverse_complement: true}
  short-motifs: {type: gapped_kmer, l: 10, k: 6, masks: 24, reverse_complement: true}
  motif-combinations: {type: rbf, input: short-motifs, sigma: 0.7}
  # A search on a sample underrates the longer motifs, which gain most from more data, so they come along.
  motifs-and-combinations: {type: sum, input: [motifs, motif-combinations]}
  stranded-motifs: {type: gapped_kmer, l: 10, k: 6, masks: 12}
  six-mers: {type: spectrum, k: 6}
  unstranded-six-mers: {type: spectrum, k: 6, reverse_complement: true}
  positions: {type: positional, k: 5}
  central-positions: {type: positional, k: 4, anchor: center, span: 50}
  nearby-positions: {type: positional, k: 4, shift: 4}
  regions: {type: positional, k: 4, shift: 20}
  wide-regions: {type: positional, k: 4, shift: 100}
  homology: {type: homology}
  kernel:
    type: sum
    weights: search
    input:
      - motifs
      - motifs-and-combinations
      - stranded-motifs
      - six-mers
      - unstranded-six-mers
      - positions
      - central-positions
      - nearby-positions
      - regions
      - wide-regions
      - homology
