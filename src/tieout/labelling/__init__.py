"""Type a delivery's cells, and give each of its records exactly one outcome."""
