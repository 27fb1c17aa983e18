"""Growing a decision tree, by entropy or squared error (Breiman, Friedman, Olshen and Stone 1984)."""
