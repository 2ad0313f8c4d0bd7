"""Whether the rows differ with a column of the metadata, and in what."""
