"""One module per `tieout` command. A module's docstring is its help."""
