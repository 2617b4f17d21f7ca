"""Colours, shapes, text and sprites, drawn to the same pixels on every machine."""
