"""From the inbox into the archive: files, their deliveries, and which of those need work."""
