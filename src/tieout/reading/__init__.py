"""Turn one file, as people save it, into text records with line numbers."""
