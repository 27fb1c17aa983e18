"""The SVM, the other kernel machines and the baselines."""
