"""What several tracks are built from. Every other package in tracks/ is a track."""
