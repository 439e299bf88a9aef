"""Each kind of file, as batches of text records."""
