"""Defines bmn's errors, formats amounts, times and quoted text, and turns results into columns."""
