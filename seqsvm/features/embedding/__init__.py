"""Vectors from pretrained models."""
