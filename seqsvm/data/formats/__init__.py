"""One reader for each file format.

A new format is a module here with its reader, an entry in `known.FORMATS`, and its name in `settings.Format`.
"""
