"""The HTML report: plain data first, then one page."""
