"""The variables in which the groups differ."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.groups.moderation import Prior, fit_prior
from pcascope.analysis.groups.question import Question
from pcascope.analysis.groups.terms import indicators
from pcascope.analysis.observations.discoveries import adjusted
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.prepared import Prepared

_CHECKING_OPERATIONS, _CHECKING_DRAWS, _POOLED = 5e9, 999, 5e6
_MANY_VARIABLES, _FEW_DEGREES = 50, 30


@dataclass(frozen=True)
class Differences:
    """One entry a variable. For a numeric column, `highest` is 1 where the variable rises with it."""

    order: Indices  # from the variable that adds most to the PERMANOVA's R²
    explained: Vector  # partial η²
    highest: Indices  # the groups with the highest and the lowest mean, as positions among those compared
    lowest: Indices
    differences: Vector  # between these, in the variable's units after the transform; or its slope
    effects: Vector  # the same in standard deviations of the residuals (Cohen's d); or the correlation
    p_values: Vector
    q_values: Vector
    moderated: bool  # whether the variances borrowed from each other


def find_differences(prepared: Prepared, question: Question, seed: int) -> Differences:
    sized, tested = question.models(prepared.matrix)
    if not (sized.testable and tested.testable):
        raise question.refusal(tested)
    explained, unexplained = sized.squares()
    # What rounding leaves of a variable that the removed columns or the subjects explain is no difference.
    varies = explained + unexplained > 1e-16 * squared_norms(prepared.matrix)
    shares = np.divide(explained, explained + unexplained, out=np.zeros_like(explained), where=varies)
    p = len(shares)
    draws = min(_CHECKING_DRAWS, _CHECKING_OPERATIONS / (tested.basis.size * p), max(100, _POOLED / p))
    # Only variables in one unit can borrow, and a series' waves are levelled column by column.
    comparable = prepared.scale == "none" and tested.stratum.kind != "series"
    prior = Prior()
    if comparable and np.count_nonzero(varies) >= _MANY_VARIABLES and tested.freedom[1] < _FEW_DEGREES:
        prior = fit_prior(tested.squares()[1][varies], tested.freedom[1])
    p_values = np.where(varies, tested.column_p_values(int(draws), np.random.default_rng(seed), prior), 1)

    column, own = question.column, sized.basis[:, sized.own]
    categorical = isinstance(column, Categorical)
    if isinstance(column, Categorical):
        contrasts = indicators(column.codes, question.used)
    else:
        contrasts = np.nan_to_num(column.values)[:, None]
    slopes = np.linalg.lstsq(own.T @ sized.stratum.units(contrasts), own.T @ sized.residuals)[0]
    means = np.vstack([np.zeros(p), slopes])  # above that of the first group
    if categorical:
        differences = np.ptp(means, axis=0)
        effects = differences * inverse_root(np.maximum(unexplained, explained * 1e-4) / sized.freedom[1])
    else:
        differences, effects = slopes[0], np.sign(slopes[0]) * np.sqrt(shares)
    return Differences(
        order=np.argsort(-explained, kind="stable"),
        explained=shares,
        highest=means.argmax(axis=0),
        lowest=means.argmin(axis=0),
        differences=differences * prepared.divisors,
        effects=np.where(varies, effects, 0),
        p_values=p_values,
        q_values=adjusted(p_values),
        moderated=prior.freedom > 0,
    )
