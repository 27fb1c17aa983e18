"""Kernel values: sets of points, the Gram engine, and the sources that learners read."""
