"""Questions for another tool to ask, and its replies taken back."""
