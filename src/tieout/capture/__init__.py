"""Tables as input: whatever a table gives becomes an ordinary archived delivery."""
