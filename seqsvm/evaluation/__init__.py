"""Metrics, error bars and leakage checks."""
