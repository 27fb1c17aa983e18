"""The positional kernel, which counts k-mers together with where they stand."""
