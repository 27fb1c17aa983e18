"""Sequential minimal optimisation: the SVM solver for any kernel."""
