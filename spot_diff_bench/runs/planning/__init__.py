"""From settings and cases to the questions that are still to be asked."""
