"""What a model of lineages learns from held-out items."""
