"""Variants of a reference sequence, given by the names of their mutations."""
