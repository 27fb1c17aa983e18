"""An SVM for any kernel with no Gram matrix, through a Nyström approximation."""
