"""The leaderboard: entries that anyone can score again, and the pages made from them."""
