"""A run's results with their error bars, the check for leakage, and groups of similar items."""
