"""Cases on disk: made, stored, loaded, audited and compared with the freeze."""
