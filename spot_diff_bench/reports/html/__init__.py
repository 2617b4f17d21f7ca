"""One or several runs as a single HTML file that needs no network."""

REPORT_FILE = "report.html"
