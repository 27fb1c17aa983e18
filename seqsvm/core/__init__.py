"""What every layer shares: errors, stages, items, threads, progress and memory."""
