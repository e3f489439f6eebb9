"""Searches for games: the hunt loop, its strategies and their hardware. It holds no SQL.

A run is one search, with fixed settings and a seed. It is played in numbered batches, and a bundle
is consecutive batches that one worker plays at once. A find is a deal that a strategy reports.
"""
