"""Signing a period, and explaining how it has moved since."""
