"""Checkpoints of one model: its scores and limits against the training step."""
