"""Dual coordinate descent: the SVM solver for explicit features."""
