"""Transforms of the numeric variables. Missing cells stay missing."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.notices import InputError, Notice, counted
from pcascope.analysis.options.recipe import TransformKind
from pcascope.analysis.preparing.blocks import extremes, is_whole, observed_means
from pcascope.analysis.preparing.remedies import NO_TRANSFORM, NORMAL_SCORES
from pcascope.analysis.preparing.roles import quoted

# These look along the row, so they need every column that they were fitted with.
ROW_WISE = ("logcpm", "clr", "snv")
ROW_CENTRING = ("clr", "snv")  # these leave rows that sum to zero

_NAMES = {
    "log": "log",
    "logcpm": "log of counts per million",
    "sqrt": "square root",
    "clr": "centred log-ratio",
}
_ONE_ADDED = "Zeros have no logarithm, so 1 was added to every count."
_HALF_ADDED = "Zeros have no logarithm, so a variable with zeros had half its smallest positive value added."


@dataclass(frozen=True)
class Transform:
    kind: TransformKind
    applies: Mask  # the log and the square root leave columns with negative values as they are
    shifts: Vector  # added before a logarithm
    floors: Vector  # what stands for a new value that the transform is not defined for
    typical: Vector  # the mean row, which stands in for missing cells in a row's total, mean or spread
    ordered: Matrix  # normal scores only: the sorted columns

    def apply(self, values: Matrix) -> int:
        """Transform in place. Returns how many cells had to be raised into the transform's domain."""
        raised = self._raise_into_domain(values) if self.kind in _NAMES else 0
        if self.kind == "sqrt":
            np.sqrt(values, out=values, where=self.applies)
        elif self.kind == "log":
            values += self.shifts
            np.log2(values, out=values, where=self.applies)
        elif self.kind == "normal":
            _normal_scores(values, self.ordered)
        elif self.kind in ROW_WISE:
            for block in blocks(*values.shape):
                values[block] = self._along_rows(values[block])
        return raised

    def _raise_into_domain(self, values: Matrix) -> int:
        outside = values < 0
        if self.kind in ("log", "clr"):
            outside |= (values == 0) & (self.shifts == 0)
        outside &= self.applies
        np.copyto(values, self.floors, where=outside)
        return int(np.count_nonzero(outside))

    def _along_rows(self, values: Matrix) -> Matrix:
        present = ~np.isnan(values)
        if self.kind == "logcpm":
            covered = np.where(present, self.typical / self.typical.sum(), 0).sum(axis=1, keepdims=True)
            totals = np.nansum(values, axis=1, keepdims=True)
            return np.asarray(np.log2(values / np.where(totals > 0, totals, 1) * covered * 1e6 + 1))
        if self.kind == "clr":
            values = np.log(values + self.shifts)
        seen = np.maximum(present.sum(axis=1, keepdims=True), 1)
        level = np.nansum(values - self.typical, axis=1, keepdims=True) / seen
        completed = np.where(present, values, self.typical + level)
        completed -= completed.mean(axis=1, keepdims=True)
        if self.kind == "snv":
            size = np.abs(completed).max(axis=1, keepdims=True)
            completed /= np.where(size > 0, size, 1)  # so that squares cannot overflow
            completed /= np.where(size > 0, completed.std(axis=1, ddof=1, keepdims=True), 1)
        return np.where(present, completed, np.nan)


def _normal_scores(values: Matrix, ordered: Matrix) -> None:
    """Van der Waerden's scores."""
    from scipy.special import ndtri

    rank_among(values, ordered)
    values /= (~np.isnan(ordered)).sum(axis=0) + 1
    ndtri(values, out=values)


def rank_among(values: Matrix, ordered: Matrix) -> None:
    """Replace the values by their mid-ranks among the sorted training values, in place."""
    for column, known in zip(values.T, ordered.T, strict=True):
        order = np.argsort(column)  # searching in order is several times as fast
        keys = column[order]
        twice_rank = known.searchsorted(keys, "left") + known.searchsorted(keys, "right") + 1
        column[order] = np.where(np.isnan(keys), np.nan, twice_rank / 2)


def fit_transform(kind: TransformKind, values: Matrix, names: list[str]) -> tuple[Transform, list[Notice]]:
    """Fit to columns that each have two different values."""
    p = len(names)
    kind = kind if p else "none"
    applies, shifts, floors, typical = np.ones(p, dtype=bool), np.zeros(p), np.zeros(p), np.zeros(p)
    notices = []
    if kind in ROW_WISE and p < 3:
        raise InputError(
            f"This transform compares the values in a row, which takes 3 numeric variables; there are {p}.",
            NO_TRANSFORM,
        )
    if kind in _NAMES:
        lowest = extremes(values)[0]
        applies = lowest >= 0
        notices += _check_signs(kind, [names[at] for at in np.flatnonzero(~applies)], p)
        if kind in ("log", "clr"):
            smallest = np.min(values, axis=0, where=values > 0, initial=np.inf)
            if (zeros := lowest == 0).any():
                whole = is_whole(values)
                shifts[:] = applies if whole else np.where(zeros, smallest / 2, 0)
                notices.append(Notice(_ONE_ADDED if whole else _HALF_ADDED))
            floors = np.where(applies & (shifts == 0), smallest / 2, 0)
    if kind in ROW_WISE:
        for block in blocks(p, len(values)):
            part = values[:, block]
            typical[block] = observed_means(np.log(part + shifts[block]) if kind == "clr" else part)
    ordered = np.sort(values, axis=0) if kind == "normal" else np.empty((0, p))
    return Transform(kind, applies, shifts, floors, typical, ordered), notices


def _check_signs(kind: TransformKind, negative: list[str], p: int) -> list[Notice]:
    if not negative:
        return []
    text = f"The {_NAMES[kind]} is not defined for the negative values of {quoted(negative)}"
    if kind in ROW_WISE or len(negative) == p:
        raise InputError(f"{text}.", NORMAL_SCORES, NO_TRANSFORM)
    text += f", so {counted(len(negative), 'variable')} stayed untransformed."
    return [Notice(text, (NORMAL_SCORES,), "warning")]
