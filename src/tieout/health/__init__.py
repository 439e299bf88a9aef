"""How the feeds stand, and what needs a person."""
