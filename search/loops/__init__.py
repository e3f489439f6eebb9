"""Builds infinite games, which random play almost never meets. See docs/cycles.md.

Their cycles are joined from *pieces*: stretches of cards that a player lays and wins back, over and
over. The module `pieces` explains the method and its words, and `ring` the search that finds the
first pieces. `library` finds more pieces, `patterns` combines them, and `survey` plays the
resulting cycles.
"""
