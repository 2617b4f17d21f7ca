"""Several models on one budget: the file that lists them, its folder, and how they keep in step."""
