"""Verdicts on labelled deliveries."""
