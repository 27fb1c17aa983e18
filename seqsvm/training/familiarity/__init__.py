"""Learning which items are familiar to a classifier. `model/familiarity/` applies it."""
