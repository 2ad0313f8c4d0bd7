"""The principal components of rating scales, from their polychoric correlations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import eigenpairs
from pcascope.analysis.arrays import Floats, Indices, Matrix
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.pca import Fit, fit_pca, orient
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.remedies import PEARSON, UNIT_VARIANCE
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.preparing.stand_in import repair_notice
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.variables.polychoric import polychoric, without_negative_eigenvalues

MOST_ANSWERS = 11  # a scale from 0 to 10
MOST_ITEMS = 500
_ROUNDING = 1e-10  # of an eigenvalue that the repair has set to zero


@dataclass(frozen=True, kw_only=True)
class PolychoricFit(Fit):
    """Its weights score the standardised answers. Those scores have other variances than its eigenvalues."""

    of_answers: Fit  # the ordinary PCA of the same matrix, for whatever measures or tests single rows
    repair: float  # the largest change of a correlation that was needed to be rid of negative eigenvalues

    @property
    def notices(self) -> tuple[Notice, ...]:
        if not self.repair:
            return ()
        cause = "The polychoric correlations did not fit together (the matrix was not positive definite)."
        notice = repair_notice(cause, self.repair)
        return (Notice(f"{notice.text} Rare answers and few rows cause this.", (PEARSON,), notice.level),)


def polychoric_fit(prepared: Prepared, progress: Progress = unwatched) -> PolychoricFit:
    estimated = polychoric(answers_of(prepared))
    correlations = without_negative_eigenvalues(estimated)
    eigenvalues, weights = eigenpairs(correlations)
    of_answers = fit_pca(prepared.matrix, progress)
    count = min(int(np.sum(eigenvalues > _ROUNDING)), len(of_answers.eigenvalues))
    weights = weights[:, :count].copy()
    orient(weights)
    repair = float(np.abs(correlations - estimated).max())
    return PolychoricFit(
        eigenvalues[:count], weights, np.ones(len(weights)), of_answers=of_answers, repair=repair
    )


def null_correlations(prepared: Prepared, tables: Iterable[Floats]) -> Iterator[Matrix]:
    """The polychoric matrix of each table (rows × items) of a null, repaired as the real one is.

    A null may yield other values than the answers. Each item's own answers are dealt out in their order.
    """
    answers = answers_of(prepared)
    gaps = answers < 0
    ascending = np.take_along_axis(answers, np.argsort(np.where(gaps, MOST_ANSWERS, answers)), axis=1)
    for table in tables:
        np.put_along_axis(answers, np.argsort(np.where(gaps, np.inf, table.T)), ascending, axis=1)
        yield without_negative_eigenvalues(polychoric(answers))


def answers_of(prepared: Prepared) -> Indices:
    """Items × rows: 0 for an item's lowest answer, 1 for its next, and −1 where a cell was filled."""
    n, p = prepared.matrix.shape
    if p > MOST_ITEMS:
        raise InputError(f"Polychoric correlations take at most {MOST_ITEMS} items, not {p:,}.", PEARSON)
    if prepared.scale != "unit":
        raise InputError("Polychoric correlations need scaling to unit variance.", UNIT_VARIANCE, PEARSON)
    answers = np.full((p, n), -1, dtype=np.intp)
    for at, column in enumerate(prepared.matrix.T):
        given = slice(None) if prepared.missing is None else ~prepared.missing[:, at]
        answers[at, given] = np.unique(column[given], return_inverse=True)[1]
    unfit = prepared.dummies | (answers.max(axis=1) >= MOST_ANSWERS)
    if unfit.any():
        names = [prepared.sources[source] for source in np.unique(prepared.source_of[unfit]).tolist()]
        aside = Remedy(
            f"Set {'it' if len(names) == 1 else 'them'} aside", roles=dict.fromkeys(names, "metadata")
        )
        raise InputError(
            f"Polychoric correlations are for ratings with at most {MOST_ANSWERS} ordered answers, unlike "
            f"{quoted(names)}.",
            *([aside] if np.count_nonzero(~unfit) > 1 else []),
            PEARSON,
        )
    return answers
