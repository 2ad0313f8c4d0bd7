"""The one description of the rows that every test follows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Floats, Indices, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design.basis import Basis, fit_basis
from pcascope.analysis.notices import Notice
from pcascope.analysis.options.inference import Rows
from pcascope.analysis.removed import level_means

_ENOUGH_CELLS = 2_000_000
_SLOW, _FEW_LEVELS = 0.85, 8
_ENOUGH_SERIES = 8  # to resample and to hold out whole ones


@dataclass(frozen=True)
class Design:
    """A unit is a subject, a series, or an independent row. Rows are those of the prepared matrix."""

    rows: Rows
    units: Indices  # of each row: 0, 1, ...
    order: Indices  # the rows, unit by unit and in time order within each
    basis: Basis | None = None  # of dependent rows
    subject: str | None = None  # the column that names the units
    time: str | None = None  # the column that orders them; without one, the file does
    times: Vector | None = None  # of each row, from that column; a date counts in seconds
    by_stem: bool = False  # the subject is the stem of that column's labels: S3 of S3_1
    persistence: float = 0  # the correlation of neighbouring rows, about their unit's mean
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of_independent(cls, count: int) -> Self:
        return cls("independent", np.arange(count), np.arange(count))

    @classmethod
    def of(
        cls, rows: Rows, matrix: Floats, units: Indices | None = None, times: Vector | None = None
    ) -> Self:
        """Dependent rows of this centred matrix. Without units, they are one series."""
        n = len(matrix)
        units = np.zeros(n, np.intp) if units is None else np.unique(units, return_inverse=True)[1]
        order = np.lexsort((np.arange(n) if times is None else times, units))
        design = cls(rows, units, order, fit_basis(matrix, order, np.bincount(units), times), times=times)
        return replace(design, persistence=design._persistence(matrix)) if rows == "series" else design

    def among(self, rows: Indices, matrix: Floats) -> Self:
        """The design of some of the dependent rows, of which this is the centred matrix."""
        if len(rows) == len(self.units):
            return self
        return self.of(self.rows, matrix, self.units[rows], None if self.times is None else self.times[rows])

    def neighbours(self) -> tuple[Indices, Indices]:
        """Rows, and those that come next in their unit."""
        same_unit = np.diff(self.units[self.order]) == 0
        return self.order[:-1][same_unit], self.order[1:][same_unit]

    def _persistence(self, matrix: Floats) -> float:
        earlier, later = self.neighbours()
        columns = matrix[:, :: 1 + matrix.size // _ENOUGH_CELLS]
        columns = columns - level_means(columns, self.units)[self.units]
        squares = squared_norms(columns)
        steps = squared_norms(columns[later] - columns[earlier]) / max(len(later), 1)
        ratios = steps[squares > 0] / squares[squares > 0] * len(columns)
        found = 1 - np.median(ratios) / 2 if len(ratios) else 0
        # Taking out the mean lowers it, by Kendall's formula.
        return float(np.clip(found + (1 + 3 * found) / self.lengths.mean(), 0, 1))

    @property
    def drifts(self) -> bool:
        """Whether a series wanders so slowly that it shows only a handful of independent levels."""
        return bool(self.persistence > _SLOW and self.lengths.max() * (1 - self.persistence) < _FEW_LEVELS)

    @property
    def independent(self) -> bool:
        return self.basis is None

    @property
    def lengths(self) -> Indices:
        """The number of rows of each unit."""
        return np.bincount(self.units)

    @property
    def allowance(self) -> str:
        """What the tests allow for, to follow "allowing for": "4 rows per patient". It holds user text."""
        lengths, unit = self.lengths, "sample" if self.by_stem or not self.subject else self.subject
        if self.rows == "repeated":
            fewest, most = lengths.min(), lengths.max()
            return f"{f'{fewest:,} to ' if fewest < most else ''}{most:,} rows per {unit}"
        order = f"in order of {self.time}" if self.time else "in the file's order"
        return f"a series {f'per {unit} ' if len(lengths) > 1 else ''}{order}"

    def is_between(self, values: Indices) -> bool:
        """Whether a column never changes within a unit."""
        earlier, later = self.neighbours()
        return bool((values[earlier] == values[later]).all())

    def null_draw(self, columns: Matrix, rng: np.random.Generator) -> Matrix:
        """Centred columns that keep their ties to each other and to the design, and lose all others."""
        assert self.basis, "only of dependent rows"
        signs = rng.choice([-1.0, 1.0], len(columns) - 1)
        return np.asarray(self.basis.backward(self.basis.forward(columns.T) * signs).T)

    def coefficients(self, columns: Floats) -> Floats:
        """Centred columns as independent rows of unequal variance, with the same sums of products.

        Dependent rows give one row fewer, and these must not be centred again.
        """
        if self.basis is None:
            return columns
        n, p = columns.shape
        found = np.empty((n - 1, p), columns.dtype, order="F")
        for some in blocks(p, n):
            found.T[some] = self.basis.forward(columns.T[some])
        return found

    def weights(self, response: Matrix) -> Vector:
        """Factors for the rows of `coefficients` that make those of this response about equally variable."""
        if self.basis is None:
            return np.ones(len(response))
        bands = self.basis.bands
        squares = np.bincount(bands, np.square(self.coefficients(response)).sum(axis=1))
        return inverse_root(squares[bands] / np.bincount(bands)[bands])

    def stretches(self) -> Indices:
        """For each row, a number that it shares with those it must stay with: its subject, or its stretch."""
        if self.rows != "series":
            return self.units
        lengths, stretch = self.lengths, np.empty(len(self.order), np.intp)
        if len(lengths) >= _ENOUGH_SERIES:
            return self.units
        stretch[self.order] = np.arange(len(stretch)) // int(np.ceil(np.sqrt(len(stretch))))
        return stretch

    def resample(self, rng: np.random.Generator) -> Indices:
        """The rows of one bootstrap sample: of rows, of whole subjects, or of stretches of a series."""
        stretches = self.stretches()
        count = int(stretches.max()) + 1
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        return np.repeat(np.arange(len(stretches)), times[stretches])

    def folds(self, count: int, rng: np.random.Generator) -> list[tuple[Indices, Indices]]:
        """Training and test rows. A subject stays in one fold, and a series is tested on later rows.

        There are fewer folds where there are fewer subjects. The start of a series is never tested.
        """
        lengths = self.lengths
        if self.rows != "series" or len(lengths) >= _ENOUGH_SERIES:
            fold = (rng.permutation(len(lengths)) % count)[self.units]
            splits = [(fold != each, fold == each) for each in range(count)]
        else:
            elapsed = np.empty(len(self.order))  # the share of its series that comes before a row
            elapsed[self.order] = np.concatenate([np.arange(length) / length for length in lengths])
            fold = (elapsed * (count + 1)).astype(np.intp)
            splits = [(fold < each, fold == each) for each in range(1, count + 1)]
        return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in splits if test.any()]
