# The standard preset for variants of one protein: residues by position, and the sites and kinds of substitution
extends: [svm, baselines]
features:
  counts: {type: kmers, k: 3}
  sites: {type: substitutions}
  regions: {type: substitutions, spread: 1.5}
  new-residues: {type: substitutions, describe: residues}
  residues-at-sites: {type: substitutions, describe: both}
  residues-in-regions: {type: substitutions, describe: both, spread: 1.5}
kernels:
  additive: {type: positional, k: 1, matrix: BLOSUM62, normalize: false}
  interactions: {type: rbf, input: additive, sigma: auto, factor: 0.7}
  close-variants: {type: rbf, input: additive, sigma: auto, factor: 0.5}
  site: {type: linear, input: sites}
  # The parent's residue is special: leaving it adds 5 to the squared distance, of about 13 between residues.
  additive-from-parent: {type: sum, input: [additive, site], weights: [1, 5]}
  interactions-from-parent: {type: rbf, input: additive-from-parent, sigma: auto, factor: 0.7}
  region: {type: linear, input: regions}
  residue: {type: linear, input: new-residues}
  residue-at-site: {type: linear, input: residues-at-sites}
  residue-in-region: {type: linear, input: residues-in-regions}
  kernel:
    type: sum
    weights: search
    input:
      - additive
      - interactions
      - close-variants
      - interactions-from-parent
      - region
      - residue
      - residue-at-site
      - residue-in-region
