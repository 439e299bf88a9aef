"""Trino with Iceberg tables. Nothing here is imported for another target."""
