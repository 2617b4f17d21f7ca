"""Which pixels count as changed."""
