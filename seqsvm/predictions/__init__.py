"""Files of predictions. `write.py` has the table of formats, and each format has a module."""
