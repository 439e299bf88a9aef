"""Signed periods as they are kept: in the archive, and shown in the warehouse."""
