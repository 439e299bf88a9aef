"""From the inbox, a seed or a table into the archive, and from there to text records."""
