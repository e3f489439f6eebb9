"""SQLite: the schema and its migrations, queries, exchange and the report."""
