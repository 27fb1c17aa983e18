"""Optimisers: numbers in, numbers out."""
