"""Patterns that make variables correlate without any component behind them."""

import numpy as np

from pcascope.analysis.algebra import correlations, inverse_root, squared_norms
from pcascope.analysis.arrays import Indices
from pcascope.analysis.blocks import blocks
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import sample_rows

_MOST_ROWS, _MOST_COLUMNS = 5000, 300
_REPEATED_SHARE = 0.05
_PAIR_CORRELATION = 0.85
_RARE_LEVEL = 5  # rows


def repeated_rows(prepared: Prepared) -> Indices:
    """The later copies of rows, if they are many and cannot be chance."""
    values = prepared.tested[:, : np.count_nonzero(~prepared.dummies)]
    n, p = values.shape
    if p < 4:
        return np.arange(0)
    weights = np.random.default_rng(0).normal(size=p) * inverse_root(squared_norms(values))
    halves = np.zeros((2, n))
    for start, half in enumerate(halves):
        part, weight = values[:, start::2], weights[start::2]
        for some in blocks(len(weight), n):
            half += (part[:, some] * weight[some]).sum(axis=1)  # BLAS could round equal rows differently
    whole = halves.sum(axis=0)
    distinct = len(np.unique(whole))
    # Coarse values coincide by chance, but then they do so far more often in half of the columns.
    if distinct > (1 - _REPEATED_SHARE) * n or any(len(np.unique(half)) < 0.95 * distinct for half in halves):
        return np.arange(0)
    return np.delete(np.arange(n), np.unique(whole, return_index=True)[1])


def rare_in_two_columns(prepared: Prepared) -> Indices:
    """The few rows with more than one rare level.

    Random signs often leave so few rows in agreement, so they would hide components of any other rows.
    """
    rare_levels = np.zeros(len(prepared.matrix), dtype=np.intp)
    for dummy in np.flatnonzero(prepared.dummies):
        members = prepared.tested[:, dummy] > 0
        if np.count_nonzero(members) <= _RARE_LEVEL:
            rare_levels += members
    rows = np.flatnonzero(rare_levels > 1)
    return rows if len(rows) <= len(rare_levels) / 4 else np.arange(0)


def lone_rows(prepared: Prepared, fit: Fit, count: int) -> Indices:
    """The rows that hold most of some direction among the leading components."""
    n, p = prepared.matrix.shape
    if n <= p:
        return np.arange(0)
    return np.flatnonzero(fit.distances(prepared.matrix, count)[0] / (n - 1) > 0.5 + 2 * count / n)


def lone_pairs(prepared: Prepared, among: Indices) -> list[tuple[int, int, float]]:
    """Variables that are far closer to each other than to any third, with their correlation."""
    among = among[~prepared.dummies[among]]
    if not 4 <= len(among) <= _MOST_COLUMNS:
        return []
    values = prepared.tested[np.ix_(sample_rows(len(prepared.matrix), _MOST_ROWS), among)]
    r = correlations(values - values.mean(axis=0))
    distances = 1 - np.abs(r - np.eye(len(r)))
    third = np.partition(distances, 1, axis=0)[1]
    lone = (distances < 1 - _PAIR_CORRELATION) & (2 * distances < np.minimum.outer(third, third))
    return [(int(among[i]), int(among[j]), float(r[i, j])) for i, j in np.argwhere(np.triu(lone))]


def missing_together(prepared: Prepared) -> Indices:
    """The source columns that are often empty in the same rows as another one."""
    if prepared.missing is None:
        return np.arange(0)
    missing = prepared.missing[:: 1 + len(prepared.missing) // _MOST_ROWS]
    first = np.unique(prepared.source_of, return_index=True)[1]
    gaps = missing.sum(axis=0)[first]
    gappiest = np.argsort(-gaps, kind="stable")[:_MOST_COLUMNS]
    chosen = first[np.sort(gappiest[gaps[gappiest] >= max(5, 0.1 * len(missing))])]
    marks = missing[:, chosen] - missing[:, chosen].mean(axis=0)
    marks *= inverse_root(squared_norms(marks))
    overlap = marks.T @ marks - np.eye(len(chosen))
    beyond_chance = max(0.6, min(0.99, 5.5 / np.sqrt(len(missing))))
    return np.asarray(prepared.source_of[chosen[(overlap > beyond_chance).any(axis=0)]])
