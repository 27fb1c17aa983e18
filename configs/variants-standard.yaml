# The standard preset for variants of one protein: residues by position, and the sites and kinds of substitution
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
  regions: {type: substitutions, spread: 1.5}
  new-residues: {type: substitutions, describe: residues}
  residues-at-sites: {type: substitutions, describe: both}
  residues-in-regions: {type: substitutions, describe: both, spread: 1.5}
kernels:
  additive: {type: positional, k: 1, matrix: BLOSUM62, normalize: false}
  interactions: {type: rbf, input: additive, sigma: auto, factor: 0.7}
  close-variants: {type: rbf, input: additive, sigma: auto, factor: 0.5}
  region: {type: linear, input: regions}
  residue: {type: linear, input: new-residues}
  residue-at-site: {type: linear, input: residues-at-sites}
  residue-in-region: {type: linear, input: residues-in-regions}
  kernel:
    type: sum
    input: [additive, interactions, close-variants, region, residue, residue-at-site, residue-in-region]
    weights: search
