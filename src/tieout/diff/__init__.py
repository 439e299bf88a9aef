"""Why two deliveries differ, from the files alone."""
