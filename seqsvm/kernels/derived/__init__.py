"""Kernels that are computed from other kernels."""
