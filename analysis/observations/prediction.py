"""How well the components predict a target, by cross-validation, and predictions for new rows."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcascope.analysis.algebra import dimensions, squared_norms
from pcascope.analysis.arrays import Floats, Indices, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design import Design
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.observations.folds import beats_guessing, folds_of, leads_clearly
from pcascope.analysis.observations.grouping import Categorical, grouping
from pcascope.analysis.observations.learners import Family, Learner
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.fitting import fit_recipe
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reweighting import refit
from pcascope.analysis.table import Table

FEWEST_ROWS = 10
MOST_CLASSES = 50
MOST_COMPONENTS = 50
VALIDATED_ROWS, VALIDATED_CELLS, VALIDATED_TREES = 10_000, 2_000_000, 30
FINAL_ROWS, FINAL_CELLS, FINAL_TREES = 100_000, 10_000_000, 150


@dataclass(frozen=True)
class Performance:
    """Of one learner, on rows that it did not learn from."""

    learner: Learner
    score: float  # accuracy, or R²
    standard_error: float  # over the rows
    rmse: float | None  # of a regression, in the target's units


@dataclass(frozen=True)
class Validation:
    target: str
    metric: str  # "accuracy" or "R²"
    rows: int
    folds: int
    performances: tuple[Performance, ...]
    best: Performance  # the model that predicts: the better one on the components kept, or the best of all
    beats_baseline: bool
    any_beats_baseline: bool  # that model, or the best of all
    observed: Vector  # in the rows that were tested: numbers, or positions in levels
    predicted: Vector  # by that model
    levels: tuple[str, ...] | None
    notices: tuple[Notice, ...]

    @property
    def baseline(self) -> Performance:
        return self.on_all_variables("baseline")

    def curve(self, family: Family) -> list[Performance]:
        """By rising number of components."""
        return [
            each for each in self.performances if each.learner.family == family and each.learner.components
        ]

    def on_all_variables(self, family: Family) -> Performance:
        found = (each for each in self.performances if each.learner.family == family)
        return next(each for each in found if each.learner.components is None)


@dataclass(frozen=True)
class Predictions:
    """For every row of the new table, in its order."""

    target: str
    model: str  # "random forest on 12 components"
    values: Vector  # numbers, or positions in levels
    levels: tuple[str, ...] | None
    notices: tuple[Notice, ...]

    def cells(self) -> list[str] | list[float]:
        numbers: list[float] = self.values.tolist()
        return [self.levels[int(number)] for number in numbers] if self.levels else numbers


@dataclass(frozen=True)
class _Target:
    name: str
    rows: Indices  # of the table: analysed, and with a target
    values: Vector  # at every row of the table: class codes, or numbers brought into 0 to 1
    levels: tuple[str, ...] | None
    origin: float = 0.0
    unit: float = 1.0


# Standardised rows to learn from, laid out as the learners take them without a copy, and rows to predict.
_Inputs = tuple[Floats, Matrix]


@dataclass(frozen=True)
class _Split:
    target: Vector
    variables: _Inputs | None  # None where no learner needs them
    scores: _Inputs | None

    def predict(self, learner: Learner, trees: int, seed: int) -> Vector:
        inputs = self.scores if learner.components else self.variables
        assert inputs, "the split was made for other learners"
        return learner.predict(inputs[0], self.target, inputs[1], trees, seed)


def validate(
    table: Table,
    recipe: Recipe,
    prepared: Prepared,
    kept: int,
    design: Design,
    *,
    best_of_all: bool = False,
    only_kept: bool = False,
    seed: int = 0,
    limits: Limits = Limits(),
    progress: Progress = unwatched,
) -> Validation:
    """Cross-validate every learner. The preparation and the PCA are fitted anew inside each fold.

    `only_kept` leaves out the learners on other inputs, which take most of the time.
    """
    target, notices = _target(table, recipe, prepared), []
    if without := len(prepared.rows) - len(target.rows):
        notices.append(Notice(f"Left out {counted(without, 'row')} with no “{target.name}”."))
    rows = _affordable(target, prepared, VALIDATED_ROWS, VALIDATED_CELLS, seed)
    if len(rows) < len(target.rows):
        notices.append(
            Notice(f"The models were compared on {len(rows):,} random rows of {len(target.rows):,}.")
        )
    classifies, usable = target.levels is not None, np.isin(prepared.rows, rows)
    folds = folds_of(target.values[prepared.rows], usable, design, classifies, seed)
    rank = min(dimensions(prepared), max(len(train) for train, _ in folds) - 1)
    learners = _learners(min(kept, rank), min(rank, MOST_COMPONENTS), classifies)
    if only_kept:
        learners = [learners[0], *(each for each in learners if each.components == min(kept, rank))]

    guesses, fold = np.full((len(learners), len(usable)), np.nan), np.full(len(usable), -1)
    for done, (train, test) in enumerate(folds):
        fold[test] = done
        known, held = prepared.rows[train], prepared.rows[test]
        split = _split(table, recipe, target, known, table, held, learners, limits)
        runs = parallel_map(partial(split.predict, trees=VALIDATED_TREES, seed=seed), learners)
        # Models swap the process's warning filters as they fit. In threads they muddle them, and say so.
        with warnings.catch_warnings(record=True):
            for at, guess in enumerate(runs):
                guesses[at, test] = guess
                progress((done + (at + 1) / len(learners)) / len(folds))
        del split, runs  # or two folds would be held while the next is prepared

    tested = fold >= 0
    truth, guesses = target.values[prepared.rows[tested]], guesses[:, tested]
    if not np.ptp(truth):
        raise InputError(f"“{target.name}” is the same in all the rows that a model could be tested on.")
    losses = (guesses != truth) * 1.0 if classifies else np.square(guesses - truth) / truth.var()
    spread = None if classifies else float(truth.std() * target.unit)
    performances = tuple(_performance(*each, spread) for each in zip(learners, losses, strict=True))
    ranking = (1 + np.argsort(losses[1:].mean(axis=1), kind="stable")).tolist()
    best = ranking[0]
    chosen = best if best_of_all else next(at for at in ranking if learners[at].components == min(kept, rank))

    def convinces(at: int) -> bool:
        return beats_guessing(truth, guesses[at], losses[0] - losses[at], fold, design, classifies)

    if best_of_all:
        back = Remedy("Use the components kept", {"predict_with": "kept"})
        notices.append(Notice("The best of all models is used, however many components are kept.", (back,)))
    elif leads_clearly(losses[chosen] - losses[best]) and convinces(best):
        use = Remedy("Use the best model", {"predict_with": "best"})
        notices.append(Notice(f"The {learners[best].name} predicts clearly better.", (use,), "warning"))
    if not (any_convinces := convinces(chosen) or convinces(best)):
        text = f"No model predicts “{target.name}” clearly better than guessing {learners[0].name}."
        notices.append(Notice(text, level="warning"))
    return Validation(
        target.name,
        "accuracy" if classifies else "R²",
        len(truth),
        len(folds),
        performances,
        performances[chosen],
        convinces(chosen),
        any_convinces,
        truth * target.unit + target.origin,
        guesses[chosen] * target.unit + target.origin,
        target.levels,
        tuple(notices),
    )


def predict(
    new: Table,
    table: Table,
    recipe: Recipe,
    prepared: Prepared,
    validation: Validation,
    *,
    seed: int = 0,
    limits: Limits = Limits(),
    progress: Progress = unwatched,
) -> Predictions:
    """Fit the chosen learner to the training table, and predict the new one."""
    target, learner = _target(table, recipe, prepared), validation.best.learner
    rows, notices = _affordable(target, prepared, FINAL_ROWS, FINAL_CELLS, seed), []
    if len(rows) < len(target.rows):
        notices.append(Notice(f"The model learned from {len(rows):,} random rows of {len(target.rows):,}."))
    split = _split(table, recipe, target, rows, new, None, [learner], limits)
    progress(0.3)
    values = split.predict(learner, FINAL_TREES, seed) * target.unit + target.origin
    return Predictions(target.name, learner.name, values, target.levels, tuple(notices))


def target_column(table: Table, recipe: Recipe) -> str | None:
    return next(iter(with_role(resolve_roles(table, recipe), "target")), None)


def _target(table: Table, recipe: Recipe, prepared: Prepared) -> _Target:
    name = target_column(table, recipe)
    if name is None:
        raise InputError("Prediction needs a target: choose the column to predict.")
    column = grouping(table, name, np.arange(len(table.cells)), recipe)
    values = (
        np.where(column.codes < 0, np.nan, column.codes) if isinstance(column, Categorical) else column.values
    )
    rows = prepared.rows[~np.isnan(values[prepared.rows])]
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"Prediction needs {FEWEST_ROWS} rows with a “{name}”, and there are {len(rows)}.")
    origin, unit = float(values[rows].min()), float(np.ptp(values[rows]))
    if not unit:
        raise InputError(f"“{name}” is the same in every row, so there is nothing to predict.")
    if not isinstance(column, Categorical):
        return _Target(name, rows, (values - origin) / unit, None, origin, unit)
    if (classes := len(np.unique(values[rows]))) > (most := min(MOST_CLASSES, len(rows) // 2)):
        raise InputError(f"“{name}” has {classes:,} classes; at most {most} can be learned from these rows.")
    return _Target(name, rows, values, tuple(column.levels))


def _affordable(target: _Target, prepared: Prepared, rows: int, cells: int, seed: int) -> Indices:
    most = min(rows, max(500, cells // len(prepared.variables)))
    return target.rows[sample_rows(len(target.rows), most, seed)]


def _learners(kept: int, most: int, classifies: bool) -> list[Learner]:
    """The baseline first, then the simpler before the more complex, since the first of equals wins."""
    sparse = {kept, *np.geomspace(1, most, 6).round().astype(int).tolist()}
    dense = {*sparse, *range(1, min(most, 10) + 1), *np.linspace(1, most, 8).round().astype(int).tolist()}
    return [
        Learner("baseline", classifies),
        *(Learner("linear", classifies, count) for count in [*sorted(dense), None]),
        *(Learner("forest", classifies, count) for count in [*sorted(sparse), None]),
    ]


def _split(
    table: Table,
    recipe: Recipe,
    target: _Target,
    rows: Indices,
    new: Table,
    new_rows: Indices | None,
    learners: list[Learner],
    limits: Limits,
) -> _Split:
    roles, merges = resolve_roles(table, recipe), resolve_merges(table, recipe)
    prepared, model = fit_recipe(table, recipe, roles, merges, rows, [], limits)
    known, unknown = prepared.matrix, model.apply(new, new_rows).matrix
    counts = [learner.components or 0 for learner in learners]
    scores = _scores(known, unknown, max(counts)) if any(counts) else None
    return _Split(target.values[prepared.rows], None if all(counts) else _variables(known, unknown), scores)


def _scores(known: Matrix, new: Matrix, components: int) -> _Inputs:
    """On the components of the known rows, as far as they exist."""
    n = len(known)
    found = refit(known, np.arange(n), min(components, n - 1))
    weights = found.weights[:, : found.rank]
    spreads = np.sqrt(found.eigenvalues[: found.rank] * (n - 1) / n)
    scores = np.empty((n, found.rank), np.float32)
    for some in blocks(n, found.rank):
        scores[some] = known[some] @ weights / spreads
    return scores, new @ weights / spreads


def _variables(known: Matrix, new: Matrix) -> _Inputs:
    """Overwrites both."""
    spreads = np.sqrt(squared_norms(known) / len(known))
    known /= spreads
    new /= spreads
    return np.ascontiguousarray(known, np.float32), new


def _performance(learner: Learner, losses: Vector, spread: float | None) -> Performance:
    loss = float(losses.mean())
    error = float(losses.std(ddof=1) / np.sqrt(len(losses)))
    return Performance(learner, 1 - loss, error, None if spread is None else spread * loss**0.5)
