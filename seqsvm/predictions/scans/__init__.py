"""Scans, which make many rows of predictions from each item: one for each window, or for each mutant."""
