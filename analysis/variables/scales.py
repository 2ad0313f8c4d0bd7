"""A questionnaire's scales: the items of each component, their reliability and each respondent's score."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import inverse_root
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.variables.loadings import in_blocks


@dataclass(frozen=True)
class Scale:
    """The vectors are by item, strongest first. What too few items leave undefined is NaN."""

    items: Indices  # positions among the variables
    loadings: Vector
    reversal: float  # a reverse-keyed item counts as this number less the answer
    alpha: float  # Cronbach's
    standardised_alpha: float  # from the items' correlations
    alpha_if_dropped: Vector
    item_rest: Vector  # each item's correlation with the sum of the others
    scores: Vector  # by row: the mean of the items answered

    @property
    def reversed(self) -> Mask:
        return self.loadings < 0


def items_by_component(loadings: Matrix, cutoff: float) -> list[Indices]:
    """Each variable goes to the component that it loads most on, if that loading reaches the cut-off."""
    order = in_blocks(loadings)
    strengths = np.abs(loadings[order])
    homes = np.where(strengths.max(axis=1) >= cutoff, strengths.argmax(axis=1), -1)
    return [order[homes == at] for at in range(loadings.shape[1])]


def scale_of(items: Indices, loadings: Vector, answers: Matrix) -> Scale:
    """`answers` is rows × these items, NaN where there is none. A pair uses the rows that answered both."""
    reversal = float(np.nanmin(answers) + np.nanmax(answers))
    keyed = np.where(loadings < 0, reversal - answers, answers)
    given = ~np.isnan(keyed)
    covariances = _pairwise_covariances(keyed, given)
    own, with_all = np.diag(covariances), covariances.sum(axis=0)
    correlations = covariances * inverse_root(np.outer(own, own))
    rest = covariances.sum() - 2 * with_all + own  # the variance of the sum of the other items
    with np.errstate(divide="ignore", invalid="ignore"):
        return Scale(
            items,
            loadings,
            reversal,
            alpha=float(_alpha(len(items), own.sum(), covariances.sum())),
            standardised_alpha=float(_alpha(len(items), np.trace(correlations), correlations.sum())),
            alpha_if_dropped=_alpha(len(items) - 1, own.sum() - own, rest),
            item_rest=(with_all - own) / np.sqrt(own * rest) if len(items) > 1 else np.full(1, np.nan),
            scores=np.nansum(keyed, axis=1) / given.sum(axis=1),
        )


def _alpha(count: int, item_variances: Vector, variance_of_sum: Vector) -> Vector:
    if count < 2:
        return np.full_like(variance_of_sum, np.nan)
    return count / (count - 1) * (1 - item_variances / variance_of_sum)


def _pairwise_covariances(answers: Matrix, given: Mask) -> Matrix:
    """A pair that fewer than two rows answered counts as unrelated."""
    centred, present = np.where(given, answers - np.nanmean(answers, axis=0), 0), given.astype(float)
    counts = np.maximum(present.T @ present, 1)
    sums = centred.T @ present  # of the first item, over the rows that answered the second
    products = centred.T @ centred - sums * sums.T / counts
    return np.asarray(products / np.maximum(counts - 1, 1))
