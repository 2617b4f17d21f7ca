"""Carrying a plan out: the probe, the model, the gate and the judge."""
