# The standard preset for variants of one protein: residues by position, and the sites and kinds of substitution
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
  sites: {type: substitutions}
  regions: {type: substitutions, spread: 1.5}
  new-residues: {type: substitutions, describe: residues}
kernels:
  additive: {type: positional, k: 1, matrix: BLOSUM62, normalize: false}
  interactions: {type: rbf, input: additive, sigma: auto, factor: 0.7}
  close-variants: {type: rbf, input: additive, sigma: auto, factor: 0.5}
  site: {type: linear, input: sites}
  region: {type: linear, input: regions}
  residue: {type: linear, input: new-residues}
  residue-at-site: {type: product, input: [site, residue]}
  residue-in-region: {type: product, input: [region, residue]}
  kernel:
    type: sum
    input: [additive, interactions, close-variants, region, residue, residue-at-site, residue-in-region]
    weights: search
