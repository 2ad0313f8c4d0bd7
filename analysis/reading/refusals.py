"""The errors for files that are past a limit, or hold no data."""

import numpy as np
import pyarrow as pa

from pcascope.analysis.labels import string_buffers
from pcascope.analysis.limits import LONGEST_CELL, Limits
from pcascope.analysis.notices import InputError, Remedy


def too_large(limits: Limits, what: str = "The file unpacks to") -> InputError:
    return InputError(
        f"{what} more than {limits.max_upload_mb:,} MB, the limit set by PCASCOPE_MAX_UPLOAD_MB."
    )


def too_many_cells(limits: Limits, what: str = "The table") -> InputError:
    return InputError(
        f"{what} has more than {limits.max_cells:,} cells, the limit set by PCASCOPE_MAX_CELLS."
    )


def check_width(columns: int, limits: Limits) -> None:
    """A table may be wider than what is analysed, as only its most variable columns may be kept."""
    if columns > 10 * limits.max_variables + 1000:
        raise InputError(
            f"The table has {columns:,} columns, far more than the {limits.max_variables:,} variables "
            "allowed by PCASCOPE_MAX_VARIABLES."
        )


def check_cell_length(cells: pa.StringArray) -> None:
    if len(cells) and np.diff(string_buffers(cells)[0]).max() > LONGEST_CELL:
        start = " ".join(cells[int(np.diff(string_buffers(cells)[0]).argmax())].as_py()[:30].split())
        raise InputError(f"A cell is longer than the limit of {LONGEST_CELL:,} bytes. It starts “{start}”.")


def no_rows() -> InputError:
    return InputError(
        "The file has a header but no rows of data.", Remedy("Read it as data", {"header_rows": 0})
    )
