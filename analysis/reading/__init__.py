"""From a file as someone saved it to a table with observations in rows."""

from pcascope.analysis.reading.read import preview_file, read_like, read_table

__all__ = ["preview_file", "read_like", "read_table"]
