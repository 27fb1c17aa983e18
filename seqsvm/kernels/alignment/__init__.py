"""String kernels that compare each pair of sequences by dynamic programming."""
