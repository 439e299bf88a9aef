"""Tell chat or mail how a command ended."""
