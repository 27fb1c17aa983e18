"""Results for people: terminal, Markdown and HTML."""
