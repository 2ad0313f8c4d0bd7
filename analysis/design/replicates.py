"""Replicates that no column names."""

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.design.likeness import MOST_CELLS, MOST_ROWS, Leftovers, at_lag
from pcascope.analysis.preparing.blocks import gather, sample_rows

_FEWEST_SETS, _LARGEST_SET = 8, 6
_SURE = 4.3  # standard errors, for the best of several sizes
_FEWEST_COLUMNS = 5  # in fewer dimensions, rows lie close together by chance
_PROBES = 100  # rows whose neighbours are looked at before all are
_FAR = 1.5  # a ratio of distances


def replicates_in_runs(matrix: Matrix) -> Indices | None:
    """Sets of equally many rows, one after the other. Their order lets even a faint likeness show."""
    n = len(matrix)
    sizes = [size for size in range(2, _LARGEST_SET + 1) if not n % size and n // size >= _FEWEST_SETS]
    if not sizes:
        return None
    rows = np.arange(min(n, MOST_ROWS))
    leftovers, neighbours = Leftovers(matrix, rows, 0), at_lag(np.zeros(len(rows), np.intp), 1)
    found = {}
    for size in sizes:
        inside = at_lag(rows // size, 1)
        within, across = leftovers.likeness(inside), leftovers.likeness(neighbours - inside)
        found[size] = (within.correlation - across.correlation) / np.hypot(within.error, across.error)
    best = max(found, key=found.__getitem__)
    return np.arange(n) // best if found[best] > _SURE else None


def replicates_anywhere(matrix: Matrix) -> Indices | None:
    """Many small sets of rows, in any order, each far closer together than to any other.

    Joined by Ward's method, such rows give many short links, a gap, and then many long ones.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    n = len(matrix)
    if not 2 * _FEWEST_SETS <= n <= MOST_ROWS:
        return None
    points = _measurements(matrix)
    if points.shape[1] < _FEWEST_COLUMNS or not _have_close_neighbours(points):
        return None
    tree = linkage(points, "ward")
    links = np.log(tree[tree[:, 2] > 1e-9, 2])  # exact copies are another matter
    # A cut is the number of short links. Each long one separates a further set.
    cuts = np.arange(n // 3, len(links) + 2 - max(_FEWEST_SETS, n // _LARGEST_SET))
    if not len(cuts):
        return None
    cut = cuts[np.argmax(links[cuts + 1] + links[cuts] - links[cuts - 1] - links[cuts - 2])]
    short, long = (np.quantile(part, [0.25, 0.75]) for part in np.split(links, [cut]))
    by_chance = max(0.55 + 3.2 / np.sqrt(n), 0.8)  # the widest gap in simulated tables without replicates
    if long[0] - short[1] < max(np.log(_FAR), by_chance * (np.ptp(short) + np.ptp(long))):
        return None
    sets = np.asarray(fcluster(tree, np.exp(links[cut - 1 : cut + 1].mean()), "distance") - 1, np.intp)
    if np.bincount(sets).max() > _LARGEST_SET + 2:
        return None
    # The stretches of a series are tight too, but each resembles the next.
    neighbours = at_lag(np.zeros(n, np.intp), 1)
    across = Leftovers(points, np.arange(n), 0).likeness(neighbours - at_lag(sets, 1))
    return sets if across.z < _SURE else None


def _measurements(matrix: Matrix) -> Matrix:
    """Standardised columns, without those of so few values that rows would agree by chance."""
    n, p = matrix.shape
    table = gather(matrix, np.arange(n), sample_rows(p, MOST_CELLS // n))
    distinct = 1 + np.count_nonzero(np.diff(np.sort(table, axis=0), axis=0), axis=0)
    table = table[:, distinct >= min(n / 2, 20)]
    return np.asarray(table * inverse_root(squared_norms(table)))


def _have_close_neighbours(points: Matrix) -> bool:
    """Whether a typical row is much closer to its nearest than to the first that cannot be of its set."""
    probes, squares = sample_rows(len(points), _PROBES), squared_norms(points.T)
    apart = np.sort(squares[probes, None] + squares - 2 * points[probes] @ points.T, axis=1)
    return bool(np.mean(_FAR * apart[:, 1] < apart[:, _LARGEST_SET + 1]) > 0.6)
