"""Kernel values that the user supplies in a file."""
