"""Draws games, statistics and graphs of positions. Loads Matplotlib only to draw a picture."""
