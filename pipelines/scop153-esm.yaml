# Remote homology on SCOP 1.53 with ESM-2 embeddings and local alignment; needs the embeddings extra
#
# ESM-2 was pretrained on unlabelled sequences that include relatives of these domains.
data: {corpus: scop153}
features:
  esm: {type: embedding, model: facebook/esm2_t6_8M_UR50D}
  scaled: {type: standardize, input: esm, unit_length: true}
kernels:
  embedded: {type: rbf, input: scaled, sigma: 0.707}
  aligned: {type: local_alignment}
  both: {type: sum, input: [embedded, aligned]}
models:
  embedding: {type: svm, input: embedded, C: 10, title: ESM-2}
  svm: {type: svm, input: both, C: 10, title: ESM-2 and alignment}
