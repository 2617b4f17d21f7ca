"""One or several runs as a single HTML file that needs no network."""
