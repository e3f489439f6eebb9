"""Renders the HTML pages: a deck's report, one game's page, and the live page of a hunt."""
