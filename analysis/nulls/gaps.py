"""What lets the fast routes move missing cells, which the null proper leaves in place.

They move them only among rows (or columns) of like pattern, then give each product the variance that it
has with the gaps in place. Where that correction is too large to trust, the direct route is taken.
"""

import numpy as np

from pcascope.analysis.algebra import summed_products
from pcascope.analysis.arrays import Floats, Indices, Mask, Matrix
from pcascope.analysis.blocks import blocks


def overlaps(observed: Mask) -> Matrix:
    """For each pair of rows of a mask, the number of places where both are observed."""
    short, long = observed.shape
    parts = (observed[:, some].T.astype(float) for some in blocks(long, short))
    return np.asarray(summed_products(parts) if long else np.zeros((short, short)), float)


def order_by_pattern(observed: Mask, shared: Matrix) -> Indices:
    """The columns of a mask, in order along its first principal axis. `shared` is its overlaps."""
    counts = np.diag(shared)
    scatter = shared - np.outer(counts, counts) / observed.shape[1]
    rng = np.random.default_rng(0)
    axis = rng.random(len(shared))
    for _ in range(20):
        axis = scatter @ axis
        axis /= np.abs(axis).max() or 1
    # Small whole numbers sort in linear time. Ties fall at random, whatever the order of the file.
    places = np.einsum("j,ji->i", axis, observed)
    keys = ((places - places.min()) * (60_000 / (np.ptp(places) or 1))).astype(np.uint16)
    mixed = rng.permutation(len(keys))
    return mixed[np.argsort(keys[mixed], kind="stable")]


def trustworthy(corrections: Floats, variances: Floats, long: int) -> bool:
    """Whether products of these variances may be corrected by these factors.

    The factors restore second moments only. The third moments that they miss move the first eigenvalue by
    about `error` × √(short / long) × short^(2/3) of its standard deviation, which must stay under a tenth.
    """
    short = len(corrections)
    weights = variances * ~np.eye(short, dtype=bool)
    error = np.sqrt(np.sum(weights * (corrections - 1) ** 2) / (weights.sum() or 1))
    return bool(error < 0.15 and error * np.sqrt(short / long) * short ** (2 / 3) < 0.1)


def are_scattered(observed: Mask, source: Indices) -> bool:
    """Whether the rows differ in their gaps no more than by chance, so that gaps can count as noise."""
    seen = observed[np.unique(source, return_index=True)[1]]
    shares = seen.mean(axis=1)
    by_chance = np.sum(shares * (1 - shares)) * (1.1 + 2 * np.sqrt(2 / seen.shape[1]))
    return bool(seen.sum(axis=0).var() <= by_chance)
