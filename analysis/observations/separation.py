"""Whether clusters are there, or were cut out of one cloud.

A long tail is easily cut off but leaves no valley, and chance digs shallow valleys into any flat cloud. So
clusters need valleys between them, and must be tighter than those of a cloud without any.
"""

import itertools
from collections.abc import Iterable

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.preparing.blocks import sample_rows

TESTED_ROWS = 1_000
FEWEST_MEMBERS = 4  # fewer are stray rows, and take no part
MOST_STRAYS = 0.08  # of the rows
NULL_CLOUDS = 20
# In standard errors: the least depth of a valley; the leads over flat clouds in depth and in tightness
# together; and a lead in one of them that is enough on its own.
VALLEY, BOTH_LEADS, ONE_LEAD = 1.0, 4.6, 3.0
TOUCHING = 0.1  # the share of the pairs that need no valley, which matters from six clusters on
_MOST_CODES, _MOST_BLURRED = 7, 100  # values of a column; columns, beyond which they blur each other


def are_separate(scores: Matrix, labels: Indices, design: Design, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    rows = _independent_rows(design, rng)
    rows = rows[sample_rows(len(rows), TESTED_ROWS, seed)]
    members = np.bincount(labels[rows])[labels[rows]] >= FEWEST_MEMBERS
    if 1 - members.mean() > MOST_STRAYS:  # leaving them out would dig the valleys
        return False
    rows = rows[members]
    points, count = scores[rows], len(np.unique(labels[rows]))
    if count < 2 or (valley := _shallowest_valley(points, labels[rows])) < VALLEY:
        return False
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    # Of all clouds with one mode, a flat one is the easiest to cut.
    flat = (rng.random((len(points), len(spreads))) for _ in range(NULL_CLOUDS))
    boxes = ((box - box.mean(axis=0)) / box.std(axis=0) * spreads for box in flat)
    looseness = _cut(points, count, seed)[0]
    loose, valleys = _cut_all(boxes, count, seed)
    tighter, deeper = _lead(-looseness, -loose), _lead(valley, valleys)
    if tighter + deeper < BOTH_LEADS and min(valley, deeper) < ONE_LEAD:
        return False
    if design.rows != "series":
        return True
    # A drifting series lingers here and there, and so do others with the same slow waves.
    drifts = (design.null_draw(scores, rng)[rows] for _ in range(NULL_CLOUDS))
    return _lead(-looseness, -_cut_all(drifts, count, seed)[0]) >= ONE_LEAD


def blurred(scores: Matrix, matrix: Matrix, weights: Matrix, seed: int) -> Matrix:
    """With each yes-or-no or rating spread over its step, since the gaps between codes are no valleys."""
    if matrix.shape[1] > _MOST_BLURRED:
        return scores
    rng, sample = np.random.default_rng(seed), matrix[sample_rows(len(matrix), TESTED_ROWS, seed)]
    for column, weight in zip(sample.T, weights, strict=True):
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values[counts > 1])  # a filled cell has a value of its own
        if 0 < len(steps) < _MOST_CODES and 2 * len(values) < len(column) and np.allclose(steps, steps[0]):
            scores = scores + np.outer(rng.uniform(-0.5, 0.5, len(scores)) * steps[0], weight)
    return scores


def kmeans(points: Matrix, count: int, starts: int, seed: int) -> tuple[Indices, float]:
    """The labels, and the sum of squares within the clusters."""
    from sklearn.cluster import KMeans

    model = KMeans(count, n_init=starts, random_state=seed).fit(points)
    return model.labels_.astype(np.intp), float(model.inertia_)


def _independent_rows(design: Design, rng: np.random.Generator) -> Indices:
    """One row of each subject, whose rows would otherwise pass for a cluster."""
    if design.rows != "repeated":
        return np.arange(len(design.units))
    lengths = design.lengths
    return np.sort(design.order[np.cumsum(lengths) - 1 - rng.integers(lengths)])


def _shallowest_valley(points: Matrix, labels: Indices) -> float:
    members = [points[labels == label] for label in np.unique(labels)]
    valleys = [_valley(*pair) for pair in itertools.combinations(members, 2)]
    return float(np.quantile(valleys, TOUCHING, method="lower")) if valleys else 0.0


def _valley(first: Matrix, second: Matrix) -> float:
    """On the line through two centres: how many more rows lie at each than somewhere between them."""
    start, step = first.mean(axis=0), second.mean(axis=0) - first.mean(axis=0)
    along = (np.vstack([first, second]) - start) @ step / max(step @ step, np.finfo(float).tiny)
    depths = []
    for reach, between in ((1 / 4, [0.5]), (1 / 6, [1 / 3, 0.5, 2 / 3])):
        counts = (np.abs(along[:, None] - [0, 1, *between]) < reach).sum(axis=0)
        peak, floor = counts[:2].min(), counts[2:].min()
        depths.append((peak - floor) / np.sqrt(max(peak + floor, 1)))
    return float(max(depths))


def _cut(points: Matrix, count: int, seed: int) -> tuple[float, float]:
    """What k-means makes of them: the log of the share of variance left within clusters, and the valley."""
    labels, within = kmeans(points, count, 2, seed)
    share = within / (len(points) * points.var(axis=0).sum())
    return float(np.log(max(share, 1e-12))), _shallowest_valley(points, labels)


def _cut_all(clouds: Iterable[Matrix], count: int, seed: int) -> tuple[Vector, Vector]:
    loose, valleys = np.transpose([_cut(cloud, count, seed) for cloud in clouds])
    return loose, valleys


def _lead(value: float, null: Vector) -> float:
    return float((value - null.mean()) / max(null.std(ddof=1), 1e-9))
