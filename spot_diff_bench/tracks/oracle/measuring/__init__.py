"""Measurements on pixels that the solvers build on."""
