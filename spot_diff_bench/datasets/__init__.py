"""Datasets on disk: generate, load, freeze, verify, import, export."""
