"""Whether a new item is like those that a classifier was trained on. `training/familiarity/` learns it."""
