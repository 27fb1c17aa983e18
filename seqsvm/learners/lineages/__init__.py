"""From scores for whole lineages to an answer with a confidence at each rank."""
