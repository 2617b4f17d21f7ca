"""The public functions. Each joins stages that do not know of each other."""
