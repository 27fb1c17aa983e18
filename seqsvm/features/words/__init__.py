"""Counting the words of documents."""
