"""Coordinates in which the noise of dependent rows is independent, though not equally large.

A column is split into the means of its units (subjects or series) and waves within each unit. Flipping the
signs of these coefficients keeps all that the column has of its own, and ends what it shares with others.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from pcascope.analysis.algebra import eigenpairs, inverse_root, squared_norms
from pcascope.analysis.arrays import Floats, Indices, Matrix, Vector
from pcascope.analysis.blocks import blocks

_MOST_FITTED = 1000  # rows of a unit, or units; beyond that a fitted basis costs much and gains nothing
_KNOTS = 10  # of the curve that says how far apart rows lie at each lag
_EXACT_LAGS = 25


@dataclass(frozen=True)
class Panel:
    """Units of one length, which share their waves."""

    rows: Indices  # units × length, in time order
    waves: Matrix | None  # length × length, orthonormal, the constant first; None stands for cosines

    def forward(self, values: Floats) -> Floats:
        if self.waves is None:
            return np.asarray(fft.dct(values, norm="ortho"))
        return _times(values, self.waves)

    def backward(self, coefficients: Floats) -> Floats:
        if self.waves is None:
            return np.asarray(fft.idct(coefficients, norm="ortho"))
        return _times(coefficients, self.waves.T)


@dataclass(frozen=True)
class Basis:
    """Works along the last axis: n rows become n − 1 coefficients, those between units first."""

    panels: tuple[Panel, ...]
    between: Matrix | None  # a further rotation of the coefficients between units

    @property
    def lengths(self) -> Indices:
        return np.concatenate([np.full(len(panel.rows), panel.rows.shape[1]) for panel in self.panels])

    @property
    def bands(self) -> Indices:
        """Of each coefficient: 0 between units, then the octave of its wave. Noise is alike within a band."""
        longest = self.lengths.max()
        bands = [np.zeros(len(self.lengths) - 1, np.intp)]
        for units, length in (panel.rows.shape for panel in self.panels):
            octaves = np.log2(np.arange(1, length) * longest / length).astype(np.intp)
            bands.append(np.tile(1 + octaves, units))
        return np.concatenate(bands)

    def forward(self, values: Floats) -> Floats:
        lead = values.shape[:-1]
        parts = [panel.forward(values.take(panel.rows, axis=-1)) for panel in self.panels]
        levels = np.concatenate([part[..., 0] for part in parts], axis=-1)
        between = _reflected(levels, self.lengths)[..., 1:]
        if self.between is not None:
            between = _times(between, self.between)
        return np.concatenate([between, *(part[..., 1:].reshape(*lead, -1) for part in parts)], axis=-1)

    def backward(self, coefficients: Floats) -> Floats:
        """The centred columns that have these coefficients."""
        lead, lengths = coefficients.shape[:-1], self.lengths
        levels = np.zeros((*lead, len(lengths)), coefficients.dtype)
        between = coefficients[..., : len(lengths) - 1]
        levels[..., 1:] = between if self.between is None else _times(between, self.between.T)
        levels = _reflected(levels, lengths)
        parts, unit, start = [], 0, len(lengths) - 1
        for panel in self.panels:
            units, length = panel.rows.shape
            stop = start + units * (length - 1)
            waves = coefficients[..., start:stop].reshape(*lead, units, length - 1)
            whole = np.concatenate([levels[..., unit : unit + units, None], waves], axis=-1)
            parts.append(panel.backward(whole).reshape(*lead, -1))
            unit, start = unit + units, stop
        places = np.empty(lengths.sum(), np.intp)
        places[np.concatenate([panel.rows.ravel() for panel in self.panels])] = np.arange(len(places))
        return np.concatenate(parts, axis=-1).take(places, axis=-1)


def fit_basis(matrix: Floats, order: Indices, lengths: Indices, times: Vector | None) -> Basis:
    """For units of these lengths, whose rows stand in `order`.

    Cosines suit any long series. But many columns show the likeness of the rows so exactly that the basis
    must be as exact, so there it is fitted to the table.
    """
    p, starts = matrix.shape[1], np.cumsum(lengths) - lengths
    scale = inverse_root(squared_norms(matrix))
    panels: list[Panel] = []
    for length in np.unique(lengths).tolist():
        rows = order[starts[lengths == length, None] + np.arange(length)]
        panels.append(Panel(rows, _cosines(length) if length <= 64 else None))
    if lengths.max() > 2 and lengths.max() <= _MOST_FITTED and len(matrix) <= 3 * p:
        panels = _fitted_panels(matrix, scale, panels, times)
    basis = Basis(tuple(panels), None)
    if not 2 < len(lengths) <= _MOST_FITTED:
        return basis
    return Basis(basis.panels, _fitted_between(matrix, scale, basis))


def _times(values: Floats, matrix: Matrix) -> Floats:
    """As one product, however many axes lead."""
    flat = values.reshape(int(np.prod(values.shape[:-1])), len(matrix))
    return (flat @ matrix.astype(values.dtype)).reshape(values.shape)


def _cosines(length: int) -> Matrix:
    return np.asarray(fft.dct(np.eye(length), norm="ortho"))


def _reflected(levels: Floats, lengths: Indices) -> Floats:
    """The reflection that swaps the grand mean with the first unit. It is its own inverse."""
    mirror = np.sqrt(lengths / lengths.sum()).astype(levels.dtype)
    mirror[0] += 1
    reflected: Floats = levels - (levels @ mirror / mirror[0])[..., None] * mirror
    return reflected


def _fitted_between(matrix: Floats, scale: Vector, basis: Basis) -> Matrix:
    """The principal axes of independent units, each with the variance that explains its distance from all."""
    lengths = basis.lengths
    contrasts = _reflected(np.eye(len(lengths)), lengths)[:, 1:]
    squares = np.zeros(len(lengths))
    for some in blocks(matrix.shape[1], len(matrix)):
        columns = matrix.T[some] * scale[some, None]
        sums = np.hstack([columns.take(panel.rows, axis=1).sum(axis=2) for panel in basis.panels])
        squares += squared_norms(sums) / lengths
    variances = np.linalg.solve((contrasts @ contrasts.T) ** 2, squares)
    return eigenpairs(contrasts.T * variances @ contrasts)[1]


def _fitted_panels(matrix: Floats, scale: Vector, panels: list[Panel], times: Vector | None) -> list[Panel]:
    """Waves that are the principal axes of a series whose rows differ, at each lag, as the table's do."""
    units = [rows for panel in panels for rows in panel.rows]
    ticks = [np.arange(len(rows), dtype=float) if times is None else times[rows] for rows in units]
    lags = [np.abs(each[:, None] - each) for each in ticks]
    pairs = [np.triu_indices(len(rows), 1) for rows in units]
    apart = np.concatenate([lag[at] for lag, at in zip(lags, pairs, strict=True)])
    distances = np.concatenate(
        [_squared_distances(matrix, scale, rows)[at] for rows, at in zip(units, pairs, strict=True)]
    )
    # The variogram, as a broken line with most of its knots at the short lags.
    shortest = min(1, len(matrix) / 2 / len(apart))
    knots = np.unique(np.quantile(apart, [0, *np.geomspace(shortest, 1, _KNOTS)], method="nearest"))
    if len(distinct := np.unique(apart)) < max(map(len, units)):  # even steps may hide a weekly rhythm
        knots = np.union1d(knots, distinct[:_EXACT_LAGS])
    hats = np.column_stack([np.interp(apart, knots, height) for height in np.eye(len(knots))])
    heights = np.linalg.lstsq(hats.T @ hats, hats.T @ distances)[0]

    alike: dict[bytes, list[int]] = {}
    for unit, lag in enumerate(lags):
        alike.setdefault(lag[0].tobytes(), []).append(unit)
    fitted = []
    for members in alike.values():
        variogram = np.interp(lags[members[0]], knots, heights)
        np.fill_diagonal(variogram, 0)
        waves = _cosines(len(variogram))
        waves[:, 1:] = waves[:, 1:] @ eigenpairs(-waves[:, 1:].T @ variogram @ waves[:, 1:])[1]
        fitted.append(Panel(np.array([units[unit] for unit in members]), waves))
    return fitted


def _squared_distances(matrix: Floats, scale: Vector, rows: Indices) -> Matrix:
    products = np.zeros((len(rows), len(rows)))
    for some in blocks(matrix.shape[1], len(rows)):
        part = matrix[:, some][rows] * scale[some]
        products += part @ part.T
    return np.asarray(np.diag(products)[:, None] + np.diag(products) - 2 * products)
