"""Steps that put a model to work: the diff gate, the review of a measured change, and the judge."""
