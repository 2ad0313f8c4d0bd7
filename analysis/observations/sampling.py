"""Which points of a large scatter plot to draw."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Vector

# Two opposite edges along x, then two along y, each pair in any order.
Window = tuple[float, float, float, float]

GRID = 256
BLURS = (1, 4, 16)  # in cells; at one scale alone, the fringe of a group is as lonely as a real outlier
LONE_POINTS, LONE_WIDTH = 3, 17  # so few in a square of so many cells across are always drawn
SPARSE_SHARE = 0.1  # of a sample


@dataclass(frozen=True)
class Sample:
    rows: Indices  # ascending
    within: int  # how many points the window holds


def sample_points(x: Vector, y: Vector, most: int, window: Window | None = None, seed: int = 0) -> Sample:
    """All points in the window, or `most` of them: at random, but with every point that stands alone.

    A point's chance is base + (1 − base) × min(1, level / density), so a denser place is never drawn
    thinner. Each row keeps its random number, so zooming in mostly adds to the points that were drawn.
    """
    if window is None:
        inside = np.arange(len(x))
    else:
        (left, right), (bottom, top) = sorted(window[:2]), sorted(window[2:])
        inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    if len(inside) <= most:
        return Sample(inside, len(inside))
    turn = np.random.default_rng(seed).random(len(x))[inside]
    favour = _favour(_cells(x[inside]) * GRID + _cells(y[inside]), SPARSE_SHARE * most)
    base = (1 - SPARSE_SHARE) * most / len(inside)
    turn = np.where(favour == 1, -1, turn / (base + (1 - base) * favour))
    return Sample(inside[np.sort(np.argpartition(turn, most)[:most])], len(inside))


def _cells(values: Vector) -> Indices:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1) * (GRID - 0.5), dtype=np.intp)


def _favour(cells: Indices, total: float) -> Vector:
    """min(1, level / density) for each point, at the level where these add up to the total; 1 if alone."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    counts = np.bincount(cells, minlength=GRID**2).reshape(GRID, GRID).astype(float)
    used = counts > 0
    density = np.ones_like(counts)
    blurred = [gaussian_filter(counts, blur, mode="constant")[used] for blur in BLURS]
    density[used] = np.exp(np.log(blurred).mean(axis=0))
    level = total / np.sum(counts / density)
    for _ in range(20):
        level *= total / np.sum(counts * np.minimum(1, level / density))
    alone = uniform_filter(counts, LONE_WIDTH, mode="constant") * LONE_WIDTH**2 < LONE_POINTS + 0.5
    return np.asarray(np.where(alone, 1, np.minimum(1, level / density)).ravel()[cells])
