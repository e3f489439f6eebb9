"""Builds infinite games from pieces that return to themselves. See docs/cycles.md."""
