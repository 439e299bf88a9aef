"""The evidence: files as they came, and a journal of all that was decided about them."""
