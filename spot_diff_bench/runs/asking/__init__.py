"""Running a plan: the two-image probe, the model, the diff gate and the judge."""
