"""Simple forms: the least that shows an axis, for a model that is lost in a track's usual task."""
