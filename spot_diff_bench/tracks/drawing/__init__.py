"""Fonts, text, shapes and scenes: pixels in, pixels out."""
