"""Classify documents and protein sequences with kernel methods."""
