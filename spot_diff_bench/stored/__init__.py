"""The run folder: what its files hold, and how they are written and read."""
