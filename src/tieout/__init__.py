"""The Python half of tieout: it handles files, while the dbt package holds the logic."""

__version__ = "0.3.0"
