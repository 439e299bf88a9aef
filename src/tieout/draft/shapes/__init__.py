"""Find where the columns are in files that no declaration describes yet."""
