"""Which components of a new fit are those of an earlier one, and whether they point the same way."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.variables.components import Components

_ALIKE = 0.5  # below this cosine, two components have too little in common to share a sign or a name


@dataclass(frozen=True)
class Match:
    earlier: int  # positions, from 0
    later: int
    opposed: bool


def matches(
    earlier: tuple[Prepared, Components], later: tuple[Prepared, Components], count: int, *, same_rows: bool
) -> list[Match]:
    """Among the first `count`. They are compared by their loadings, or without shared variables by scores.

    `same_rows` says that a row's position in the table means the same in both.
    """
    from scipy.optimize import linear_sum_assignment

    (old_rows, old), (new_rows, new) = earlier, later
    _, in_old, in_new = np.intersect1d(old_rows.variables, new_rows.variables, return_indices=True)
    if len(in_old) >= max(2, min(len(old_rows.variables), len(new_rows.variables)) / 2):
        cosines = _cosines(old.loadings(count)[in_old], new.loadings(count)[in_new])
    elif same_rows:
        _, in_old, in_new = np.intersect1d(old_rows.rows, new_rows.rows, return_indices=True)
        cosines = _cosines(
            old.scores(old_rows.matrix, count)[in_old], new.scores(new_rows.matrix, count)[in_new]
        )
    else:
        return []
    pairs = zip(*linear_sum_assignment(cosines**2, maximize=True), strict=True)
    return [Match(int(a), int(b), bool(cosines[a, b] < 0)) for a, b in pairs if abs(cosines[a, b]) >= _ALIKE]


def _cosines(left: Matrix, right: Matrix) -> Matrix:
    return (left * inverse_root(squared_norms(left))).T @ (right * inverse_root(squared_norms(right)))
