"""The Python half of tieout: it lands deliveries, which dbt then publishes."""

__version__ = "0.3.0"
