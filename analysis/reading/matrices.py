"""Files that hold the correlations or covariances of variables, and not their observations."""

import numpy as np
import pyarrow.compute as pc

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.reading.numerals import Notation, is_word, parse_annotated
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.table import Guesses, Table

_AS_ROWS = Remedy("Read it as an ordinary table", {"layout": "wide"})
_FEWEST_VARIABLES = 3
_ROUNDING = 0.011  # of correlations that are printed with two decimals


def matrix_table(reading: Reading, grid: Grid, notation: Notation) -> Table | None:
    """The whole matrix, with a first column that names its rows, if the grid holds it or one triangle."""
    options = reading.options
    asked = options.layout == "matrix"
    undecided = not (options.layout or options.observations == "columns" or reading.training)
    count, width = grid.values.shape
    possible = (asked or undecided) and count >= _FEWEST_VARIABLES and width - count in (0, 1)
    # The corner of a square table of observations gives it away, without a copy of the whole.
    possible = possible and _completed(grid, _FEWEST_VARIABLES, notation) is not None
    matrix = _completed(grid, count, notation) if possible else None
    if matrix is None:
        if asked:
            raise InputError(
                "The table is no correlation or covariance matrix: it must be square, and symmetric or one "
                "triangle, with positive variances and no correlation beyond ±1.",
                _AS_ROWS,
            )
        return None
    reading.settle(layout="matrix", observations="rows", footer_rows=options.footer_rows or 0)
    is_correlation = np.allclose(matrix.diagonal(), 1, rtol=0, atol=1e-6)
    *variables, label = distinct_names([*_names(grid), "Variable"])
    said = f"The file holds the {'correlations' if is_correlation else 'covariances'} of {count:,} variables."
    guesses = reading.stored or Guesses(
        reading=reading.options,
        roles={label: "label"},
        reasons={},
        group=None,
        notices=(*reading.notices, Notice(said, (_AS_ROWS,))),
    ).model_copy(update=reading.findings)
    return Table(
        (label, *variables),
        np.asfortranarray(np.column_stack([np.arange(count), matrix])),
        {label: tuple(variables)},
        guesses,
        guesses.notices,
        matrix="correlation" if is_correlation else "covariance",
    )


def _completed(grid: Grid, count: int, notation: Notation) -> Matrix | None:
    """The matrix of the first `count` variables."""
    left = len(grid.columns) - len(grid.lines)
    matrix = grid.values[:count, left : left + count].copy()
    worded = is_word(grid.kinds[:count, left : left + count])
    for column in np.flatnonzero(worded.any(axis=0)).tolist():  # 0.45**
        words = np.flatnonzero(worded[:, column])
        cells = grid.spell_column(words, left + column)
        matrix[words, column] = parse_annotated(
            pc.replace_substring_regex(cells, r"^(\D?)\.", r"\10."), notation
        )
        if np.isnan(matrix[words, column]).any():
            return None
    if np.isnan(matrix.diagonal()).all():  # papers leave out the ones
        np.fill_diagonal(matrix, 1)
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    if not (np.isfinite(matrix).all() and (matrix.diagonal() > 0).all()):
        return None
    spreads = np.sqrt(matrix.diagonal())
    correlations = matrix / spreads / spreads[:, None]
    symmetric = np.abs(correlations - correlations.T).max() <= _ROUNDING
    return (matrix + matrix.T) / 2 if symmetric and np.abs(correlations).max() <= 1 + _ROUNDING else None


def _names(grid: Grid) -> list[str]:
    """Papers name the rows, and only number the columns."""
    count, width = grid.values.shape
    above = grid.names[-count:]
    if width == count or any(map(str.isalpha, "".join(above))):
        return above
    return list(grid.spell_column(np.arange(count), 0).to_pylist())
