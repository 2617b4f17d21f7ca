"""What several tracks are built from."""
