"""What `shrink` found: its figures, its words, its picture and its page."""
