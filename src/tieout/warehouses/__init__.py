"""The connection layer: what Python needs of a warehouse, on DuckDB and on Trino."""
