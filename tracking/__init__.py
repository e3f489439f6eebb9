"""Describes a run: its settings and finds, its standings, its odds and its alerts.

`search` makes runs and `catalog` stores them. They share these types, so neither imports the other.
"""
