"""Profile a sample file and draft the declaration of its feed."""
