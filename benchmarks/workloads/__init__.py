"""Seeded generators of synthetic files, written in DuckDB SQL, and the feeds that read them."""
