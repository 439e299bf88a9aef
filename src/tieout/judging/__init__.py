"""Verdicts on staged deliveries, and the loads that follow from them."""
