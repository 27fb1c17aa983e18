"""Files and Python objects in, a Dataset out."""
