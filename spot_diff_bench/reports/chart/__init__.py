"""The eye chart as a picture: a row for each limit, and a dot for each model."""
