"""What Python programs call: a thin front on each command, and results that show themselves."""
