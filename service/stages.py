"""Every stage of an analysis, and the options that each depends on."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from analysis import nulls, preparing, reading, retention, variables
from analysis.observations import associations, clusters, grouping, outliers, prediction, projection
from analysis.options.inference import Sampling
from analysis.options.reading import ReadOptions
from analysis.options.recipe import Recipe
from analysis.pca import Fit, fit_pca
from analysis.prepared import Prepared
from analysis.progress import Progress
from analysis.table import Table
from service.stage import Analysis, Stage

T = TypeVar("T")
Compute = Callable[[Analysis, Progress], T]

STAGES: dict[str, Stage[Any]] = {}

READING = frozenset(ReadOptions.model_fields)
PREPARING = READING | frozenset(Recipe.model_fields)
SAMPLING = PREPARING | frozenset(Sampling.model_fields)

SEEDED = PREPARING | {"seed"}


def _stage(name: str, doing: str, depends: Iterable[str]) -> Callable[[Compute[T]], Stage[T]]:
    def register(compute: Compute[T]) -> Stage[T]:
        STAGES[name] = stage = Stage(name, doing, frozenset(depends), compute)
        return stage

    return register


def _fitted(analysis: Analysis) -> tuple[Prepared, Fit]:
    return analysis.get(PREPARATION).prepared, analysis.get(FIT)


def _kept(analysis: Analysis) -> int:
    """Stages are keyed by the number kept, not by the rule and thresholds that led to it."""
    keep = analysis.options.keep
    assert isinstance(keep, int), "ask through service.kept.settled"
    return keep


@_stage("read", "Reading the table", READING)
def TABLE(analysis: Analysis, progress: Progress) -> Table:
    options = analysis.options
    samples = analysis.source(options.samples) if options.samples else None
    return analysis.remembered(
        lambda guesses: reading.read_table(
            analysis.source(),
            options,
            limits=analysis.limits,
            samples=samples,
            guesses=guesses,
            progress=progress,
        )
    )


@_stage("columns", "Summarising the columns", READING)
def COLUMNS(analysis: Analysis, progress: Progress) -> preparing.ColumnSummaries:
    return preparing.column_summaries(analysis.get(TABLE))


@_stage("prepare", "Preparing the variables", PREPARING)
def PREPARATION(analysis: Analysis, progress: Progress) -> preparing.Preparation:
    return preparing.prepare(analysis.get(TABLE), analysis.options, limits=analysis.limits, progress=progress)


@_stage("fit", "Fitting the components", PREPARING)
def FIT(analysis: Analysis, progress: Progress) -> Fit:
    return fit_pca(analysis.get(PREPARATION).prepared.matrix, progress)


def _permuted(analysis: Analysis, prepared: Prepared, fit: Fit, progress: Progress) -> nulls.PermutationTest:
    options = analysis.options
    return analysis.gather(
        len(nulls.plan_rounds(prepared, options.permutations)),
        lambda rounds, watch: nulls.draw_rounds(
            prepared, fit, rounds, permutations=options.permutations, seed=options.seed, progress=watch
        ),
        lambda draws: nulls.summarise(prepared, fit, np.concatenate(draws)),
        progress,
    )


@_stage("permutation", "Shuffling the table", SAMPLING)
def TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest:
    return _permuted(analysis, *_fitted(analysis), progress)


@_stage("standardised", "Shuffling the standardised table", SAMPLING)
def STANDARDISED_TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest | None:
    """Only where variables of very unequal variance may blind the test of the table as it is."""
    prepared = nulls.standardised(analysis.get(PREPARATION).prepared)
    return _permuted(analysis, prepared, fit_pca(prepared.matrix, progress), progress) if prepared else None


@_stage("tiers", "Looking for weaker components", SAMPLING)
def TIERS(analysis: Analysis, progress: Progress) -> retention.Tiers:
    preparation, fit, test = analysis.get(PREPARATION), analysis.get(FIT), analysis.get(TEST)
    return retention.find_tiers(preparation, fit, test, seed=analysis.options.seed, progress=progress)


@_stage("indices", "Measuring the correlations", SAMPLING)
def ADEQUACY(analysis: Analysis, progress: Progress) -> retention.Adequacy:
    return retention.adequacy(*_fitted(analysis), analysis.get(TEST), seed=analysis.options.seed)


@_stage("rules", "Applying the other rules", SEEDED)
def RULES(analysis: Analysis, progress: Progress) -> retention.Rules:
    return retention.apply_rules(*_fitted(analysis), seed=analysis.options.seed, progress=progress)


@_stage("bootstrap", "Resampling the rows", SEEDED)
def BOOTSTRAP(analysis: Analysis, progress: Progress) -> retention.Bootstrap:
    return retention.bootstrap(*_fitted(analysis), seed=analysis.options.seed, progress=progress)


@_stage("variables", "Testing the variables", PREPARING | {"keep"})
def VARIABLE_TESTS(analysis: Analysis, progress: Progress) -> variables.VariableTests:
    return variables.variable_tests(*_fitted(analysis), _kept(analysis), progress)


@_stage("measures", "Measuring the variables", PREPARING | {"keep", "rotation", "by_source"})
def MEASURES(analysis: Analysis, progress: Progress) -> variables.Measures:
    options = analysis.options
    return variables.measures(
        *_fitted(analysis), _kept(analysis), rotation=options.rotation, by_source=options.by_source
    )


@_stage("associations", "Comparing components with metadata", PREPARING | {"keep"})
def ASSOCIATIONS(analysis: Analysis, progress: Progress) -> associations.Associations:
    table, recipe = analysis.get(TABLE), analysis.options
    return associations.associate(table, recipe, *_fitted(analysis), _kept(analysis), progress=progress)


@_stage("clusters", "Clustering the rows", SEEDED | {"keep", "clustering", "clusters"})
def CLUSTERS(analysis: Analysis, progress: Progress) -> clusters.Clusters:
    options = analysis.options
    return clusters.find_clusters(
        *_fitted(analysis),
        _kept(analysis),
        method=options.clustering,
        count=options.clusters,
        seed=options.seed,
        progress=progress,
    )


@_stage("outliers", "Looking for outliers", PREPARING | {"keep"})
def OUTLIERS(analysis: Analysis, progress: Progress) -> outliers.Outliers:
    return outliers.find_outliers(*_fitted(analysis), _kept(analysis))


@_stage("read_new", "Reading the second table", READING | {"project"})
def NEW_TABLE(analysis: Analysis, progress: Progress) -> Table:
    options = analysis.options
    source, training = analysis.source(options.project), analysis.get(TABLE)
    return analysis.remembered(
        lambda guesses: reading.read_like(
            source, training, options, analysis.limits, guesses=guesses, progress=progress
        ),
        options.project,
    )


@_stage("projection", "Projecting the new rows", SEEDED | {"keep", "project"})
def PROJECTION(analysis: Analysis, progress: Progress) -> projection.Projection:
    return projection.project(
        analysis.get(NEW_TABLE),
        analysis.get(PREPARATION),
        analysis.get(FIT),
        _kept(analysis),
        label=grouping.label_column(analysis.get(TABLE), analysis.options),
        seed=analysis.options.seed,
        progress=progress,
    )


@_stage("validation", "Cross-validating the models", SEEDED | {"keep"})
def VALIDATION(analysis: Analysis, progress: Progress) -> prediction.Validation:
    options = analysis.options
    return prediction.validate(
        analysis.get(TABLE),
        options,
        analysis.get(PREPARATION).prepared,
        _kept(analysis),
        seed=options.seed,
        limits=analysis.limits,
        progress=progress,
    )


@_stage("prediction", "Predicting the new rows", SEEDED | {"keep", "project"})
def PREDICTIONS(analysis: Analysis, progress: Progress) -> prediction.Predictions:
    options = analysis.options
    return prediction.predict(
        analysis.get(NEW_TABLE),
        analysis.get(TABLE),
        options,
        analysis.get(PREPARATION).prepared,
        analysis.get(VALIDATION),
        seed=options.seed,
        limits=analysis.limits,
        progress=progress,
    )
