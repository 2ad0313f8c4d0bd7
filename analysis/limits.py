"""The sizes past which a table is refused."""

from dataclasses import dataclass

LONGEST_CELL = 100_000  # bytes; three times the characters that Excel allows


@dataclass(frozen=True)
class Limits:
    """A refusal names the setting that raises the limit: PCASCOPE_ and the field in capitals."""

    max_upload_mb: int = 1000  # also bounds what an archive or a workbook unpacks to
    max_cells: int = 100_000_000
    max_variables: int = 100_000
    max_permutations: int = 99_999
