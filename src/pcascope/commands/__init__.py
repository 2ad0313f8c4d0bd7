"""What the command line does beyond parsing: the options it takes, and what `analyze` prints."""
