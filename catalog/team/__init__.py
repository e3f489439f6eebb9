"""Sends and receives runs, checks their counts of games, and keeps a team's leaderboard.

A received run is one that was started in another database, and came here by `merge` or `import`.
"""
