# Added to the defaults for classes of protein or DNA: the label of the best hit in the training set
models:
  hit: {type: best_hit}
