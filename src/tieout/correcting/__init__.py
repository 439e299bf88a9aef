"""Decisions about single records: `tieout correct`."""
