"""Compiled parts of the strategies. Stored runs depend on what each of them returns."""
