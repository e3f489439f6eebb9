"""Users' files: reading deals as people save them, and writing output safely."""
