"""Public corpora, known by name."""
