"""Question in, reply out: the baselines, the API clients and local models."""
