"""Running loads and looking after them: what the commands of the person on call do."""
