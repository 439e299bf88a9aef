"""What a query reads, and what an index would change."""
