"""The stage graph, the fitted Model and its file."""
