"""What calls cost, and the cap on what they may cost."""
