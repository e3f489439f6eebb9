"""The record book as one HTML page."""
