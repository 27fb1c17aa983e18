"""From a table's cells to items."""
