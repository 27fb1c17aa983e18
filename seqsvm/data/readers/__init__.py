"""One reader per format. Each yields records lazily."""
