"""Context: columns of numbers, categories or dates that are read beside the content."""
