"""Bring what an earlier release stored to this one. Each step is safe to kill and to repeat."""
