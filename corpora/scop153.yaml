description: "SCOP 1.53 remote homology: 4,352 protein domains, 54 tasks"
credit: The remote homology benchmark of Liao and Noble, made from SCOP 1.53 and ASTRAL.
origin: {base_url: "https://noble.gs.washington.edu/proj/svm-pairwise/"}
data: {train: scop.1.53.1e-25.fasta, kind: protein}
tasks: all_seq_fam_membership.txt
files:
  all_seq_fam_membership.txt: d7eed7231f4501a82cbccd3bd40fb059dc88fabc767bc8cf281419a1a7e490d9
  scop.1.53.1e-25.fasta: 76db0c5b9b681ab499613eb4dd5b06c1681d64901d301a1e14c38fad85c3830a
