"""Homology search: local alignments of queries with a database of protein or DNA sequences."""
