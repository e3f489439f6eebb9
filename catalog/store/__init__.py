"""The database: its format, the class `Catalog` that opens it, its queries, and runs' journals."""
