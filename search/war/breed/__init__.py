"""Breeds long games of War, and rewinds the best. docs/war.md explains the method."""
