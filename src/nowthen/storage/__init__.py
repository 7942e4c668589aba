"""One schema and one set of queries. sqlite.py and postgres.py hold only what differs."""
