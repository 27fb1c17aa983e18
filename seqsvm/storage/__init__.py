"""Learned state on disk: the archive format, and the cache."""
