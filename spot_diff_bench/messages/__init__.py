"""What the user reads while a command works: wording, and the progress bar."""
