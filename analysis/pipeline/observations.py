"""The stages about the rows: their metadata, clusters, outliers, and new rows."""

from pcascope.analysis.notices import InputError
from pcascope.analysis.observations import associations, clusters, grouping, outliers, prediction, projection
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.components import ROTATION
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress
from pcascope.analysis.variables.components import Components

_ROLES = ("include", "encode", "metadata", "exclude", "label", "target", "remove", "subject", "time")


def observed(analysis: Analysis) -> Prepared:
    """The prepared table, for whatever needs its rows."""
    prepared = analysis.get(PREPARATION).prepared
    if not prepared.has_rows:
        raise InputError("This file holds only correlations or covariances, and this needs the rows.")
    return prepared


@stage(
    "associations",
    "Comparing components with metadata",
    needs=[TABLE, PREPARATION, FIT, ROTATION, DESIGN],
    reads=[*_ROLES, "merge", "keep", "seed"],
)
def ASSOCIATIONS(analysis: Analysis, progress: Progress) -> associations.Associations:
    """With the components as they are rotated, but not as they are flipped."""
    prepared, options = observed(analysis), analysis.options
    components = Components(analysis.get(FIT), analysis.get(ROTATION))
    scores = components.scores(prepared.matrix, max(analysis.components_kept, associations.LEADING))
    table, design = analysis.get(TABLE), analysis.get(DESIGN)
    return associations.associate(
        table, options, prepared, scores, design, seed=options.seed, progress=progress
    )


@stage(
    "clusters",
    "Clustering the rows",
    needs=[PREPARATION, FIT, DESIGN],
    reads=["keep", "seed", "clustering", "clusters"],
)
def CLUSTERS(analysis: Analysis, progress: Progress) -> clusters.Clusters:
    options = analysis.options
    return clusters.find_clusters(
        observed(analysis),
        fitted(analysis)[1],
        analysis.components_kept,
        analysis.get(DESIGN),
        method=options.clustering,
        count=options.clusters,
        seed=options.seed,
        progress=progress,
    )


@stage("outliers", "Looking for outliers", needs=[PREPARATION, FIT, DESIGN], reads=["keep", "seed"])
def OUTLIERS(analysis: Analysis, progress: Progress) -> outliers.Outliers:
    prepared, fit = observed(analysis), fitted(analysis)[1]
    in_series, seed = analysis.get(DESIGN).rows == "series", analysis.options.seed
    return outliers.find_outliers(prepared, fit, analysis.components_kept, in_series=in_series, seed=seed)


@stage(
    "projection",
    "Projecting the new rows",
    needs=[TABLE, NEW_TABLE, PREPARATION, FIT],
    reads=[*_ROLES, "keep", "seed"],
)
def PROJECTION(analysis: Analysis, progress: Progress) -> projection.Projection:
    observed(analysis)
    return projection.project(
        analysis.get(NEW_TABLE),
        analysis.get(PREPARATION),
        fitted(analysis)[1],
        analysis.components_kept,
        label=grouping.label_column(analysis.get(TABLE), analysis.options),
        seed=analysis.options.seed,
        progress=progress,
    )


@stage(
    "validation",
    "Cross-validating the models",
    needs=[TABLE, PREPARATION, DESIGN],
    reads=[*Recipe.model_fields, "keep", "predict_with", "seed"],
)
def VALIDATION(analysis: Analysis, progress: Progress) -> prediction.Validation:
    options = analysis.options
    return prediction.validate(
        analysis.get(TABLE),
        options,
        observed(analysis),
        analysis.components_kept,
        analysis.get(DESIGN),
        best_of_all=options.predict_with == "best",
        seed=options.seed,
        limits=analysis.limits,
        progress=progress,
    )


@stage(
    "prediction",
    "Predicting the new rows",
    needs=[TABLE, NEW_TABLE, PREPARATION, VALIDATION],
    reads=[*Recipe.model_fields, "seed"],
)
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
