"""String kernels that count pieces of sequences."""
