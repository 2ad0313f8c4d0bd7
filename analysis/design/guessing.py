"""Which subjects, and which order in time, the rows themselves bear out."""

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design.candidates import Grouping
from pcascope.analysis.design.likeness import MOST_ROWS, Leftovers, at_lag, of_one_unit

_SURE = 3.3  # standard errors
_FEWEST_SUBJECTS = {"subject": 3, "serial": 5, "unknown": 8, "class": 12}  # fewer are classes
_MOST_PER_UNIT = 20  # rows that are looked at
_SMALL_UNIT = 6  # rows; classes are seldom so small
_FEWEST_IN_SERIES = 12
_NEGLIGIBLE = 0.03  # the share by which dependence may raise the variance of a correlation
_NEGLIGIBLE_UNDATED = 0.1  # most files have some order, and a little likeness follows from it
_RHYTHMS = (2, 4, 7, 12, 24)  # lags: of every other row, quarters, days, months and hours
_CLOSE_NEIGHBOURS = 0.45  # a correlation that sorting a file by some class or size does not leave


def best_subject(matrix: Matrix, groupings: list[Grouping]) -> Grouping | None:
    """A column that is named like subjects, or else the one whose rows are the most alike."""
    classes = [each.units for each in groupings if each.looks == "class"]
    merits: dict[int, tuple[bool, float]] = {}
    for at, each in enumerate(groupings):
        too_few = np.sum(np.bincount(each.units) > 1) < _FEWEST_SUBJECTS[each.looks]
        if too_few or (each.looks == "class" and len(matrix) > _MOST_PER_UNIT * each.count):
            continue
        named = each.looks == "subject"
        if named or not (each.by_stem and any(same_groups(each.units, other) for other in classes)):
            merits[at] = named, _dependence(matrix, each)
    best = max(merits, key=merits.__getitem__, default=None)
    return groupings[best] if best is not None and any(merits[best]) else None


def seriality(matrix: Matrix, units: Indices | None, times: Vector | None, *, dated: bool = True) -> float:
    """The correlation of neighbours in time within these units, or 0 where they make no series.

    Without times the file gives the order. Times that are not `dated` are mere running numbers.
    """
    n, p = matrix.shape
    if n < _FEWEST_IN_SERIES:
        return 0
    units = np.zeros(n, np.intp) if units is None else units
    rows = np.lexsort((np.arange(n) if times is None else times, units))[:MOST_ROWS]
    dated = dated and times is not None
    # Times vouch for the order. Without them, even the weaker components may be what sorts the file.
    leftovers, units = Leftovers(matrix, rows, weaker=not dated), units[rows]
    near = leftovers.likeness(at_lag(units, 1))
    negligible = _NEGLIGIBLE if dated else _NEGLIGIBLE_UNDATED
    if near.z < _SURE or 2 * near.correlation**2 * max(1, p / n) < negligible:
        return _rhythm(leftovers, units, p / n) if dated and units[0] == units[-1] else 0
    # In a series the likeness fades within a few rows. That of a class or a subject lasts.
    fading = leftovers.likeness(at_lag(units, 1) - at_lag(units, 3))
    fades = fading.z > _SURE - 1 and fading.correlation > near.correlation / 4
    # In a wide table, the components have taken all that lasts.
    sure = (
        (units[0] == units[-1] and (dated or p > n))
        or fades
        or (near.correlation > _CLOSE_NEIGHBOURS and fading.z > 1)
    )
    return near.correlation if sure else 0


def _rhythm(leftovers: Leftovers, units: Indices, aspect: float) -> float:
    """The same for a series whose rows alternate, or resemble those of a week or a year before."""
    found = [leftovers.likeness(at_lag(units, lag)) for lag in (1, *_RHYTHMS) if 3 * lag <= len(units)]
    best = max(found, key=lambda each: abs(each.z))
    matters = 2 * best.correlation**2 * max(1, aspect) > _NEGLIGIBLE_UNDATED
    return abs(best.correlation) if abs(best.z) > _SURE + 1 and matters else 0


def _dependence(matrix: Matrix, grouping: Grouping) -> float:
    """By what share the likeness within these units raises the variance of a correlation; 0 if in doubt."""
    (n, p), lengths = matrix.shape, np.bincount(grouping.units)
    order = np.argsort(grouping.units, kind="stable")
    units = grouping.units[order]
    place = np.arange(n) - (np.cumsum(lengths) - lengths)[units]
    rows = order[(place % -(-lengths // _MOST_PER_UNIT)[units] == 0)][:MOST_ROWS]
    # In a wide table every subject makes a component, and taking them all out would hide the subjects.
    small = grouping.looks == "unknown" and n <= _SMALL_UNIT * grouping.count
    likely = small or grouping.looks in ("subject", "serial")
    leftovers = Leftovers(matrix, rows, grouping.count // 3 if likely else None)
    found = leftovers.likeness(of_one_unit(grouping.units[rows]))
    inflation = float(lengths @ (lengths - 1)) / n * found.correlation**2
    return inflation if found.z > _SURE and inflation * max(1, p / n) > _NEGLIGIBLE else 0


def same_groups(one: Indices, other: Indices) -> bool:
    return bool(len(np.unique(one * (other.max() + 1) + other)) == one.max() + 1 == other.max() + 1)
