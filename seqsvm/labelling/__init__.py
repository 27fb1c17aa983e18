"""The labelling loop: which labels to check, which items to label next, and the sheet that holds both."""

USUAL_COUNT = 1000
"""How many unlabelled items a sheet lists."""
