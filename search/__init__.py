"""Searching: the hunt loop, its strategies, and the hardware that plays them. No SQL."""
