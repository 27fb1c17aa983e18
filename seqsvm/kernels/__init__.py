"""Kernels, and the Gram matrices made from them."""
