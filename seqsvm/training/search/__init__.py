"""`weights: search`: choosing a sum's mix of kernels by cross-validation on a sample of the items."""
