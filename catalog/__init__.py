"""The record book: its database, users' files, the checks on both, and the report."""
