"""Reading and writing files."""

FORMAT = 1
"""Of the JSON files that we define. A file with a higher number is from a later release."""
