"""The stages about the rows: their metadata, clusters, outliers, and new rows."""

from pcascope.analysis.observations import associations, clusters, grouping, outliers, prediction, projection
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress


@stage(
    "associations",
    "Comparing components with metadata",
    needs=[TABLE, PREPARATION, FIT],
    reads=[*Recipe.model_fields, "keep"],
)
def ASSOCIATIONS(analysis: Analysis, progress: Progress) -> associations.Associations:
    table, recipe = analysis.get(TABLE), analysis.options
    return associations.associate(
        table, recipe, *fitted(analysis), analysis.components_kept, progress=progress
    )


@stage(
    "clusters",
    "Clustering the rows",
    needs=[PREPARATION, FIT],
    reads=["keep", "seed", "clustering", "clusters"],
)
def CLUSTERS(analysis: Analysis, progress: Progress) -> clusters.Clusters:
    options = analysis.options
    return clusters.find_clusters(
        *fitted(analysis),
        analysis.components_kept,
        method=options.clustering,
        count=options.clusters,
        seed=options.seed,
        progress=progress,
    )


@stage("outliers", "Looking for outliers", needs=[PREPARATION, FIT], reads=["keep"])
def OUTLIERS(analysis: Analysis, progress: Progress) -> outliers.Outliers:
    return outliers.find_outliers(*fitted(analysis), analysis.components_kept)


@stage(
    "projection",
    "Projecting the new rows",
    needs=[TABLE, NEW_TABLE, PREPARATION, FIT],
    reads=[*Recipe.model_fields, "keep", "seed"],
)
def PROJECTION(analysis: Analysis, progress: Progress) -> projection.Projection:
    return projection.project(
        analysis.get(NEW_TABLE),
        analysis.get(PREPARATION),
        analysis.get(FIT),
        analysis.components_kept,
        label=grouping.label_column(analysis.get(TABLE), analysis.options),
        seed=analysis.options.seed,
        progress=progress,
    )


@stage(
    "validation",
    "Cross-validating the models",
    needs=[TABLE, PREPARATION],
    reads=[*Recipe.model_fields, "keep", "seed"],
)
def VALIDATION(analysis: Analysis, progress: Progress) -> prediction.Validation:
    options = analysis.options
    return prediction.validate(
        analysis.get(TABLE),
        options,
        analysis.get(PREPARATION).prepared,
        analysis.components_kept,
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
