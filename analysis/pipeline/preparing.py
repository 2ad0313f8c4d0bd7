"""The stages from a table to the matrix that is analysed."""

from pcascope.analysis import preparing
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress


@stage("columns", "Summarising the columns", needs=[TABLE])
def COLUMNS(analysis: Analysis, progress: Progress) -> preparing.ColumnSummaries:
    return preparing.column_summaries(analysis.get(TABLE))


@stage(
    "prepare",
    "Preparing the variables",
    needs=[TABLE],
    reads=[*Recipe.model_fields, "groups"],
    ignoring=["notices"],
)
def PREPARATION(analysis: Analysis, progress: Progress) -> preparing.Preparation:
    table, options = analysis.get(TABLE), analysis.options
    return preparing.prepare(table, options, groups=options.groups, limits=analysis.limits, progress=progress)
