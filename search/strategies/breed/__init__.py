"""Breeding: a search in which games have children that inherit their past."""
