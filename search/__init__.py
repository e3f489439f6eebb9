"""Strategies, the hunt loop and its back ends. No SQL."""
