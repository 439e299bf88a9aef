"""The connection layer: what Python needs of a warehouse, on each engine."""
