"""How much of each component the metadata explain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.groups.model import Model, f_test
from pcascope.analysis.groups.moderation import Prior
from pcascope.analysis.groups.question import Question
from pcascope.analysis.groups.strata import names_the_subjects
from pcascope.analysis.groups.terms import MOST_GROUPS, groups_in, has_value
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.discoveries import adjusted
from pcascope.analysis.observations.grouping import FEW_VALUES, Categorical, Grouping, Numeric, grouping
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reading.times import as_times
from pcascope.analysis.removed import Removed
from pcascope.analysis.table import Table

LEADING = 10
MOST_COLUMNS = 200
_DAY = 86_400  # seconds
_CHECKING_DRAWS, _CHECKING_CELLS = 999, 5e7  # for each column, and for all together


@dataclass(frozen=True)
class Associations:
    """Matrices are columns × leading components."""

    columns: tuple[str, ...]
    categorical: Mask  # η² for these columns, r² for the others
    explained: Matrix
    p_values: Matrix  # of the F test under the design, adjusted for the components and the columns
    correlations: Matrix  # for supplementary arrows; NaN for categorical columns
    tested: Mask  # which columns the design allows a test of


def described_by(table: Table, recipe: Recipe) -> list[str]:
    """The metadata and the target, without identifiers."""
    return [
        name
        for name in with_role(resolve_roles(table, recipe), "metadata", "target")
        if name == recipe.target or table.guesses.reasons.get(name) not in ("identifier", "row number")
    ]


def tested_column(table: Table, name: str, rows: Indices, recipe: Recipe) -> Grouping:
    """A few dates are occasions, which are compared as groups. Many are days, and are tested for a trend."""
    column = grouping(table, name, rows, recipe)
    dated = isinstance(column, Categorical) and table.guesses.reasons.get(name) == "date"
    if (
        dated
        and len(table.levels.get(name, ())) > FEW_VALUES
        and (times := as_times(table, name)) is not None
    ):
        return Numeric(name, (times[rows] - np.nanmin(times)) / _DAY)
    return column


def associate(
    table: Table,
    recipe: Recipe,
    prepared: Prepared,
    scores: Matrix,
    design: Design,
    *,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Associations:
    """A column that cannot be tested is still described, with p-values of 1."""
    names, rng = described_by(table, recipe)[:MOST_COLUMNS], np.random.default_rng(seed)
    scores, removed = np.asfortranarray(scores), prepared.removed
    found: dict[str, Sequence[Vector]] = {}
    for done, name in enumerate(names):
        progress(done / len(names))
        column = tested_column(table, name, prepared.rows, recipe)
        sizes = (
            _groups(column, scores) if isinstance(column, Categorical) else _numbers(column.values, scores)
        )
        if sizes:
            budget = _CHECKING_CELLS / len(names)
            found[name] = (*sizes, _p_values(column, scores, sizes[0], design, removed, budget, rng))
    explained, correlations, p_values = np.reshape([*found.values()], (-1, 3, scores.shape[1])).swapaxes(0, 1)
    categorical, tested = np.isnan(correlations[:, 0]), (p_values < 1).any(axis=1)
    # Column by column, or the true links of a subject or a batch would lower the bar for all others.
    for row in np.flatnonzero(tested):
        p_values[row] = np.minimum(adjusted(p_values[row]) * np.count_nonzero(tested), 1)
    return Associations(tuple(found), categorical, explained, p_values, correlations, tested)


def _p_values(
    column: Grouping,
    scores: Matrix,
    explained: Vector,
    design: Design,
    removed: Removed | None,
    budget: float,
    rng: np.random.Generator,
) -> Vector:
    untested = np.ones(scores.shape[1])
    present = has_value(column)
    if isinstance(column, Categorical) and (groups := len(groups_in(column, present))) > MOST_GROUPS:
        # Too many for a model matrix.
        error_freedom = int(present.sum()) - groups - (removed.rank if removed else 0)
        plain = design.independent or names_the_subjects(column.codes, design)
        return f_test(explained, groups - 1, error_freedom) if plain and error_freedom > 0 else untested
    try:
        question = Question.about(column, design, removed)
    except InputError:
        return untested
    model = Model.of(scores, question.stratum(), question.terms[0])
    if not model.testable:
        return untested
    return model.column_p_values(int(min(_CHECKING_DRAWS, budget / model.basis.size)), rng, Prior())


def _centred(scores: Matrix, present: Mask) -> tuple[Matrix, Vector]:
    """The scores of the rows that have a value, and their sums of squares."""
    if not present.all():
        scores = scores.T.compress(present, axis=1).T
        scores -= scores.mean(axis=0)
    return scores, np.maximum(squared_norms(scores), np.finfo(float).tiny)


def _groups(column: Categorical, scores: Matrix) -> tuple[Vector, Vector] | None:
    codes = column.codes[column.codes >= 0]
    sizes = np.bincount(codes)
    groups = int(np.count_nonzero(sizes))
    if groups < 2 or np.count_nonzero(sizes == 1) > len(codes) / 2:
        return None
    scores, total = _centred(scores, column.codes >= 0)
    sums = np.array([np.bincount(codes, weights=component) for component in scores.T])
    explained = np.minimum((sums**2 / np.maximum(sizes, 1)).sum(axis=1) / total, 1)
    return explained, np.full(len(total), np.nan)


def _numbers(values: Vector, scores: Matrix) -> tuple[Vector, Vector] | None:
    present = ~np.isnan(values)
    values = values[present]
    if len(values) < 3 or not np.ptp(values):
        return None
    values = (values - values.min()) / np.ptp(values)
    values -= values.mean()
    scores, total = _centred(scores, present)
    correlations = np.clip(values @ scores / np.sqrt(total * (values @ values)), -1, 1)
    return correlations**2, correlations
