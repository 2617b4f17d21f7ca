"""A score or a comparison on a terminal, laid out for 80 columns."""
