"""Columns of the metadata as terms of a linear model."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.observations.grouping import Categorical, Grouping

MOST_GROUPS = 50
# A direction that keeps less than this share of its sum of squares was explained by the other terms.
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Term:
    name: str
    columns: Matrix  # all rows × contrasts: centred and of unit length in the rows used, and 0 elsewhere


def has_value(column: Grouping) -> Mask:
    return column.codes >= 0 if isinstance(column, Categorical) else ~np.isnan(column.values)


def groups_in(column: Grouping, used: Mask) -> Indices:
    """The codes of the groups that the used rows have; none if the column is numeric."""
    if not isinstance(column, Categorical):
        return np.arange(0)
    return np.flatnonzero(np.bincount(column.codes[used]))


def term_of(column: Grouping, used: Mask) -> Term:
    if isinstance(column, Categorical):
        return Term(column.name, _standardised(indicators(column.codes, used), used))
    values = column.values / (np.abs(column.values[used]).max() or 1)  # or their squares might overflow
    return Term(column.name, _standardised(values[:, None], used))


def interaction(first: Term, second: Term, used: Mask) -> Term:
    products = first.columns[:, :, None] * second.columns[:, None, :]
    return Term(f"{first.name} × {second.name}", _standardised(products.reshape(len(used), -1), used))


def indicators(codes: Indices, used: Mask) -> Matrix:
    """A column for each level that the used rows have, but the first."""
    return np.asarray(codes[:, None] == np.flatnonzero(np.bincount(codes[used]))[1:], float)


def orthonormal(columns: Matrix, *earlier: Matrix) -> Matrix:
    """A basis of what these columns add to the earlier bases. It has no columns if they add nothing."""
    for basis in earlier:
        columns = columns - basis @ (basis.T @ columns)
    squares, axes = np.linalg.eigh(columns.T @ columns)
    new = squares > _ROUNDING
    return np.asarray(columns @ (axes[:, new] / np.sqrt(squares[new])))


def _standardised(columns: Matrix, used: Mask) -> Matrix:
    shifted = columns - columns[used.argmax()]  # which leaves a constant exactly zero
    centred = np.where(used[:, None], shifted - shifted[used].mean(axis=0), 0)
    return np.asarray(centred * inverse_root(squared_norms(centred)))
