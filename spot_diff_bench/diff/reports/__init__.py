"""The files that show a comparison."""
