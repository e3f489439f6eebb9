"""Checks that stored rows are true, by replaying them on the reference rules."""
