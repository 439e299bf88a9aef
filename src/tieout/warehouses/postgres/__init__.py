"""PostgreSQL. Nothing here is imported for another target."""
