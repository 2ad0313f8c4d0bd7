"""The measures of how variables and components relate, with or without rotation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared


@dataclass(frozen=True)
class Measures:
    """The matrices are variables × kept components.

    A categorical column that stands for its dummies has no direction. Its loading is the correlation
    ratio η between it and the component, and its weight the length of its dummies' weights.
    """

    names: tuple[str, ...]
    components: tuple[str, ...]  # "PC1", or "RC1" once rotated
    weights: Matrix  # columns of unit length
    loadings: Matrix  # correlations with the components
    contributions: Matrix  # the percentage of the component that is due to the variable
    cos2: Matrix  # the share of the variable's variance that the component holds
    index: Matrix  # Vieira's index of loadings
    communalities: Vector  # the share of each variable's variance that the kept components hold
    explained: Vector  # each component's share of the total variance
    unsigned: Mask  # the rows that sum a column's dummies
    rotation: Matrix  # turns standardised scores into those of these components


def measures(
    prepared: Prepared,
    fit: Fit,
    kept: int,
    *,
    rotation: Literal["none", "varimax"] = "none",
    by_source: bool = False,
) -> Measures:
    kept = min(kept, len(fit.eigenvalues))
    # Covariances of the variables with components of unit variance.
    patterns = fit.weights[:, :kept] * np.sqrt(fit.eigenvalues[:kept])
    rotated = rotation == "varimax" and kept > 1
    turn = _in_order(patterns, varimax(patterns)) if rotated else np.eye(kept)
    patterns = patterns @ turn if rotated else patterns
    sizes = np.sum(patterns**2, axis=0)

    names, variances = prepared.variables, fit.variances
    loadings = patterns / np.sqrt(variances)[:, None]
    index = patterns**2 * sizes / np.sqrt(variances)[:, None]
    unsigned = np.zeros(len(names), dtype=bool)
    if by_source and prepared.dummies.any():
        sources, first = np.unique(prepared.source_of, return_index=True)
        names = tuple(prepared.sources[source] for source in sources.tolist())
        unsigned = prepared.dummies[first]
        lengths = np.sqrt(np.add.reduceat(patterns**2, first))
        variances, index = np.add.reduceat(variances, first), np.add.reduceat(index, first)
        # The dummies of L levels span L − 1 directions of equal variance.
        directions = np.maximum(np.diff(first, append=len(patterns)) - 1, 1)
        ratios = np.minimum(lengths / np.sqrt(variances / directions)[:, None], 1)
        patterns = np.where(unsigned[:, None], lengths, patterns[first])
        loadings = np.where(unsigned[:, None], ratios, loadings[first])

    weights = patterns / np.sqrt(sizes)
    cos2 = patterns**2 / variances[:, None]
    return Measures(
        names=names,
        components=tuple(f"{'RC' if rotated else 'PC'}{number}" for number in range(1, kept + 1)),
        weights=weights,
        loadings=loadings,
        contributions=100 * weights**2,
        cos2=cos2,
        index=index,
        communalities=cos2.sum(axis=1),
        explained=sizes / fit.variances.sum(),
        unsigned=unsigned,
        rotation=turn,
    )


def varimax(loadings: Matrix) -> Matrix:
    """The rotation, with Kaiser's normalisation and the stopping rule of R's stats::varimax."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    rows = loadings / np.where(lengths > 1e-12 * lengths.max(), lengths, np.inf)
    turn, reached = np.eye(rows.shape[1]), 0.0
    for _ in range(1000):
        turned = rows @ turn
        squares = turned * turned
        squares -= squares.mean(axis=0)
        squares *= turned
        left, singular, right = np.linalg.svd(rows.T @ squares)
        turn = left @ right
        if singular.sum() <= reached * (1 + 1e-5):
            break
        reached = singular.sum()
    return turn


def _in_order(patterns: Matrix, turn: Matrix) -> Matrix:
    """The same rotation with the largest component first, and each one's largest weight positive."""
    turned = patterns @ turn
    signs = np.sign(turned[np.abs(turned).argmax(axis=0), np.arange(len(turn))])
    return np.asarray((turn * signs)[:, np.argsort(-np.sum(turned**2, axis=0), kind="stable")])
