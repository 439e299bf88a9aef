"""Land deliveries: archive, read, label and judge them, and append their records to the warehouse."""
