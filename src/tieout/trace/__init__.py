"""One key's story, from the files to the published table."""
