"""The eye chart: each next level is chosen from the replies so far."""
