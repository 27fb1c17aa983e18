"""From labels as they are written to a target."""
