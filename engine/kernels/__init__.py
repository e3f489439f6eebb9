"""Compiled fast paths. They check nothing, and `engine.reference` is the oracle for each."""
