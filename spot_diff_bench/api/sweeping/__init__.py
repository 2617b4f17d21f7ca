"""Run several models from one file, on one budget, and rank them."""
