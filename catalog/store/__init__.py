"""The database: its format, the one class that writes to it, and the queries that read it."""
