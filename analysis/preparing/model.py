"""A fitted preparation, and its application to new rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.notices import InputError, Notice, counted
from pcascope.analysis.preparing.blocks import gather
from pcascope.analysis.preparing.categories import Encoding, categories, folded, level_counts, recoded
from pcascope.analysis.preparing.changes import Changes
from pcascope.analysis.preparing.filling import Imputer
from pcascope.analysis.preparing.filters import as_numbers
from pcascope.analysis.preparing.removing import Adjustment
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.preparing.spectral import SpectralSteps
from pcascope.analysis.preparing.transforms import ROW_WISE, Transform, rank_among
from pcascope.analysis.table import Table


@dataclass(frozen=True)
class Applied:
    """Rows prepared as the training rows were."""

    matrix: Matrix
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Model:
    """A numeric variable is ((transformed − origin) / unit, filled, − centre) × unit / divisor.

    The origin and the unit are the training mean and standard deviation, up to rounding, which the centre
    makes good. So a large offset costs no precision, and no huge value is ever squared.
    """

    inputs: tuple[str, ...]  # the numeric columns that are transformed
    transform: Transform
    chosen: Indices  # the inputs that become variables
    origins: Vector
    units: Vector
    fills: Vector  # in units from the origin
    imputer: Imputer | None  # takes the place of fills
    centres: Vector  # in units from the origin
    encodings: tuple[Encoding, ...]
    divisors: Vector  # of all variables, dummies included
    # These follow the transform, in this order.
    changes: Changes | None = None
    steps: SpectralSteps | None = None
    ranked_among: Matrix | None = None  # for Spearman's correlations: the sorted training values
    adjustment: Adjustment | None = None

    @property
    def numeric(self) -> list[str]:
        return [self.inputs[at] for at in self.chosen.tolist()]

    @property
    def means(self) -> Vector:
        """Of the numeric variables, just before they were centred and scaled."""
        return self.origins + self.centres * self.units

    def apply(self, table: Table, rows: Indices | None = None) -> Applied:
        """Prepare a table's rows, each on its own. Columns are matched by name."""
        needed = self.inputs if self.transform.kind in ROW_WISE or self.steps else self.numeric
        found, notices = _match(table, [*needed, *(encoding.column for encoding in self.encodings)])
        previous = self.changes.previous_rows(table, filtered=rows is not None) if self.changes else None
        rows = np.arange(len(table.cells)) if rows is None else rows
        names = [found.get(name) for name in self.inputs]
        values = self._transformed(table, rows, names, notices)
        if previous is not None:
            values -= self._transformed(table, previous[rows], names, [])
            values[previous[rows] < 0] = np.nan
            notices.append(Notice("The first row of a new series has no change, so it lies at the centre."))
        absent = np.isnan(values)[:, self.chosen]
        if self.steps:
            values = np.asfortranarray(self.steps.apply(values))
        if self.ranked_among is not None:
            rank_among(values, self.ranked_among)
        if self.adjustment:
            values -= self.adjustment.effects(table, rows, notices)
        if len(self.chosen) < len(self.inputs):
            values = gather(values, np.arange(len(rows)), self.chosen)
        missing = np.isnan(values)
        values -= self.origins
        values /= self.units
        if self.imputer:
            self.imputer.fill(values, missing)
        else:
            np.copyto(values, self.fills, where=missing)
        values -= self.centres
        values *= self.units / self.divisors[: len(self.units)]

        codes = [_levels(table, rows, found.get(each.column), each, notices) for each in self.encodings]
        gaps = np.count_nonzero(absent) + sum(np.count_nonzero(each < 0) for each in codes)
        if gaps:
            notices.append(
                Notice(f"Filled {counted(int(gaps), 'cell')} of the new rows from the training table.")
            )
        return Applied(with_dummies(values, self.encodings, codes, self.divisors), tuple(notices))

    def _transformed(
        self, table: Table, rows: Indices, names: list[str | None], notices: list[Notice]
    ) -> Matrix:
        values = _numbers(table, rows, names, notices)
        if raised := self.transform.apply(values):
            text = (
                f"{counted(raised, 'value')} too low for the transform counted as the lowest that it allows."
            )
            notices.append(Notice(text, level="warning"))
        return values


def with_dummies(
    values: Matrix, encodings: Sequence[Encoding], codes: list[Indices], divisors: Vector
) -> Matrix:
    """Append the weighted dummies. A row without a level lies at their mean."""
    if not encodings:
        return values
    matrix = np.empty((len(values), len(divisors)), order="F")
    start = values.shape[1]
    matrix[:, :start] = values
    for encoding, levels in zip(encodings, codes, strict=True):
        block = slice(start, start + len(encoding.levels))
        dummies, known = matrix[:, block], np.flatnonzero(levels >= 0)
        dummies[:] = -encoding.shares / divisors[block]
        dummies[known, levels[known]] += 1 / divisors[block][levels[known]]
        dummies[levels < 0] = 0
        start = block.stop
    return matrix


def with_dummy_gaps(missing: Mask, encodings: Sequence[Encoding], codes: list[Indices]) -> Mask:
    """Extend the mask of missing numbers to the dummies."""
    gaps = (
        np.broadcast_to(levels < 0, (len(encoding.levels), len(levels)))
        for encoding, levels in zip(encodings, codes, strict=True)
    )
    return np.asfortranarray(np.concatenate([missing.T, *gaps]).T) if encodings else missing


def _match(table: Table, needed: list[str]) -> tuple[dict[str, str], list[Notice]]:
    """The table's name for each needed column: the same, or else the same but for case and spacing."""
    found = {name: name for name in needed if name in table.positions}
    if len(found) < len(needed):
        spare = {folded(name): name for name in table.names if name not in found}
        for name in needed:
            if name not in found and folded(name) in spare:
                found[name] = spare.pop(folded(name))
    absent = [name for name in needed if name not in found]
    if not absent:
        return found, []
    text = f"The new table lacks {len(absent):,} of the {len(needed):,} analysed columns: {quoted(absent)}."
    if len(found) < len(needed) / 2:
        raise InputError(f"{text} Columns are matched by name, and at least half are needed.")
    return found, [Notice(f"{text} They count as missing in every row.", level="warning")]


def _numbers(table: Table, rows: Indices, names: list[str | None], notices: list[Notice]) -> Matrix:
    """The named columns as numbers. One that is None is missing throughout."""
    positions = np.array([-1 if name is None else table.positions[name] for name in names], dtype=np.intp)
    values = gather(table.cells, rows, positions)
    values[:, positions < 0] = np.nan
    wordy = []
    for at, name in enumerate(names):
        if name is not None and name in table.levels:
            given = ~np.isnan(values[:, at])
            values[:, at] = as_numbers(table, name, rows)
            if np.isnan(values[given, at]).any():
                wordy.append(name)
    if wordy:
        text = f"The new table has text where numbers belong, in {quoted(wordy)}. It counts as missing."
        notices.append(Notice(text, level="warning"))
    return values


def _levels(
    table: Table, rows: Indices, name: str | None, encoding: Encoding, notices: list[Notice]
) -> Indices:
    if name is None:
        return np.full(len(rows), -1)
    codes, spellings = categories(table, name, rows)
    dummies = encoding.positions(spellings)
    unseen = level_counts(codes, len(spellings)) * (dummies < 0)
    if unseen.any():
        text = (
            f"“{name}” has a level that the training rows lack in {counted(int(unseen.sum()), 'new row')}: "
            f"{quoted(spellings[at] for at in np.flatnonzero(unseen).tolist())}. It counts as missing."
        )
        notices.append(Notice(text, level="warning"))
    return recoded(codes, dummies)
