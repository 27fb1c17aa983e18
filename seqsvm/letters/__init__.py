"""Alphabets and windows of letters, which features and kernels share."""
