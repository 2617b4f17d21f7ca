"""From changed pixels to the pieces that belong together, each in its surroundings."""
