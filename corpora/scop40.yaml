description: "SCOP40 fold recognition: 8,843 protein domains in the 218 folds with ten or more members"
credit: Domains from SCOP and ASTRAL, in the subset that Foldseek uses as its benchmark.
origin: {base_url: "https://raw.githubusercontent.com/rcedgar/scop40c/2e1f5e4cb91c3b24031f7cb5b32a1c6ad59730fd/data/"}
data:
  kind: protein
  labels: {from: header, pattern: '/(\w\.\d+)', min_count: 10}
files:
  scop40_scopid.fa: 0c8f1e2de7518e98697c697dd4e21d3dc41f18cb2365a0a4e496ff131ca0ad0a
