"""What every layer shares: errors, stages, items, targets, threads, progress and memory."""
