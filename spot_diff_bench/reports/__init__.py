"""Scores for people: terminal tables, HTML, the leaderboard."""
