"""Whether the groups are equally spread (PERMDISP). If not, PERMANOVA may react to that alone."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.groups.question import Question
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.removed import level_means

FEWEST_UNITS = 3  # two lie equally far from their centre
_MOST_STEPS, _SETTLED = 200, 1e-6


@dataclass(frozen=True)
class Dispersion:
    f: float
    p: float
    widest: str  # the group


def compare_spreads(
    response: Matrix, question: Question, permutations: int, rng: np.random.Generator
) -> Dispersion | None:
    """The rows' distances from their group's spatial median, tested under the same design."""
    column = question.column
    if not isinstance(column, Categorical):
        return None
    kind = question.stratum().kind
    if kind == "series" and question.design.drifts:  # the group that spans more time is then the wider one
        return None
    if kind == "series":  # or the group that draws on more of the series would be
        response = response - level_means(response, question.design.units)[question.design.units]
    distances, used, means = np.zeros(len(response)), np.zeros_like(question.used), {}
    for code in question.codes:
        rows = np.flatnonzero(question.used & (column.codes == code))
        units = len(np.unique(question.design.units[rows])) if kind == "between" else len(rows)
        if units >= FEWEST_UNITS:
            # A small group's centre follows its members, which would make it look tighter.
            distances[rows] = _from_median(response.T.take(rows, axis=1).T) * np.sqrt(units / (units - 1))
            used[rows], means[column.levels[code]] = True, float(distances[rows].mean())
    if len(means) < 2 or np.ptp(distances[used]) <= 1e-6 * distances.max():
        return None
    distances[used] -= distances[used].mean()
    sized, tested = replace(question, used=used, second=None).models(distances[:, None])
    if not (sized.testable and tested.testable):
        return None
    widest = max(means, key=means.__getitem__)
    return Dispersion(sized.pseudo_f(), tested.chance(permutations, rng).p, widest)


def _from_median(points: Matrix) -> Vector:
    """Distances from the point that has the least sum of them, by Weiszfeld's iteration. Overwrites them."""
    points -= points.mean(axis=0)
    squares, centre = squared_norms(points.T), np.zeros(points.shape[1])
    distances = np.sqrt(squares)
    if not (size := distances.mean()):
        return distances
    for _ in range(_MOST_STEPS):
        weights = 1 / np.maximum(distances, size * _SETTLED)
        earlier, centre = centre, weights @ points / weights.sum()
        distances = np.sqrt(np.maximum(squares - 2 * (points @ centre) + centre @ centre, 0))
        if np.linalg.norm(centre - earlier) < size * _SETTLED:
            break
    return distances
