"""Keeps and looks up known games: the database, users' files, checks on both, and HTML pages."""
