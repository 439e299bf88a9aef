"""What a feed is declared to be, and the checks on that declaration."""
