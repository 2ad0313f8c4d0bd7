"""Dependent rows and shares of a total, turned into what the sequential test may take for independent."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Floats
from pcascope.analysis.design import Design
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.removed import level_means

_FEWEST_MEANS = 5
_SMOOTH = 0.2  # the correlation of one change with the next
_ENOUGH_COLUMNS = 200


def opened(prepared: Prepared) -> Floats:
    """The tested matrix with log-ratios for shares, which would bend one factor into several components."""
    origin = prepared.origin
    if not origin or not origin.closures:
        return prepared.tested
    parts = np.concatenate([np.arange(closure.start, closure.stop) for closure in origin.closures])
    variables = np.flatnonzero(np.isin(origin.chosen, parts))
    ratios = origin.values[:, origin.chosen[variables]]
    if prepared.removed:
        ratios = prepared.removed.residuals(ratios)
    table = prepared.tested.astype(np.float32, order="F")
    sizes = np.sqrt(squared_norms(table))[variables]
    table[:, variables] = ratios * (sizes * inverse_root(squared_norms(ratios)))
    return table


def independent_views(table: Floats, design: Design) -> Iterator[tuple[Floats, bool]]:
    """Of a centred table: first its coefficients at even sizes, then its subjects' means or its surprises.

    Even sizes dilute a component that lies only between subjects, which the means show. And the waves of a
    series spread one noisy row over all coefficients, where it would pass for a component.

    With each comes whether to centre it. A treatment that all subjects got is the mean of their coefficients.
    """
    assert design.basis
    bands, coefficients = design.basis.bands, design.coefficients(table)
    squares = np.einsum("ij,ij,j->i", coefficients, coefficients, inverse_root(squared_norms(table)) ** 2)
    levels = np.bincount(bands, squares) / np.maximum(np.bincount(bands), 1)
    present = levels[bands] > 1e-8 * levels.max()  # a removal leaves nothing between subjects
    coefficients *= inverse_root(levels)[bands, None].astype(table.dtype)
    yield coefficients if present.all() else np.asfortranarray(coefficients[present]), design.rows == "series"
    del coefficients
    if design.rows == "series":
        earlier, later = design.neighbours()
        yield np.asfortranarray(table[later] - np.float32(design.persistence) * table[earlier]), True
    elif len(design.lengths) >= _FEWEST_MEANS and present[0]:
        yield np.asfortranarray(level_means(table, design.units), dtype=table.dtype), True


def changes_are_independent(table: Floats, design: Design) -> bool:
    """Not so in a smooth series, where a rise is followed by a rise."""
    earlier, later = design.neighbours()
    columns = table[:, :: 1 + table.shape[1] // _ENOUGH_COLUMNS]
    changes = columns[later] - columns[earlier]
    changes -= changes.mean(axis=0)
    changes *= inverse_root(squared_norms(changes))
    followed = np.flatnonzero(later[:-1] == earlier[1:])
    return bool(np.mean(np.sum(changes[followed] * changes[followed + 1], axis=0)) < _SMOOTH)
