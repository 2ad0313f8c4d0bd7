"""What sets some rows apart."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.blocks import blocks


@dataclass(frozen=True)
class Contrast:
    """The variables that set some rows apart from the rest, strongest first."""

    variables: Indices
    effects: Vector  # Cohen's d: positive where these rows are higher


def contrast(matrix: Matrix, rows: Indices, most: int = 20) -> Contrast:
    """These rows of the prepared matrix against the others. Empty if either side is."""
    codes = np.ones(len(matrix), dtype=np.intp)
    codes[rows] = 0
    return group_contrasts(matrix, codes, 1, most)[0]


def group_contrasts(matrix: Matrix, codes: Indices, groups: int, most: int) -> tuple[Contrast, ...]:
    """Each of the first groups against all other rows of a centred matrix."""
    n, p = matrix.shape
    sums = np.zeros((groups, p))
    for block in blocks(n, groups):
        sums += (codes[block] == np.arange(groups)[:, None]) @ matrix[block]
    total = squared_norms(matrix)
    contrasts = []
    for inside, size in zip(sums, np.bincount(codes, minlength=groups).tolist(), strict=False):
        if size in (0, n):
            contrasts.append(Contrast(np.arange(0), np.zeros(0)))
            continue
        difference = inside * (n / (size * (n - size)))
        # A variable that separates the two sides perfectly gets a large effect, not an infinite one.
        within = np.maximum(total - difference * inside, total * 1e-4)
        effects = difference / np.sqrt(within / (n - 2))
        order = np.argsort(-np.abs(effects), kind="stable")[:most]
        contrasts.append(Contrast(order, effects[order]))
    return tuple(contrasts)
