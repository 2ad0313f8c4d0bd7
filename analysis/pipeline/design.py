"""The stage that says how the rows depend on each other."""

from pcascope.analysis.design import Design, find_design
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress


@stage(
    "design",
    "Looking at how the rows are related",
    needs=[TABLE, PREPARATION],
    reads=[*Recipe.model_fields, "rows"],
    ignoring=["notices"],
)
def DESIGN(analysis: Analysis, progress: Progress) -> Design:
    options, prepared = analysis.options, analysis.get(PREPARATION).prepared
    return find_design(analysis.get(TABLE), options, prepared, options.rows, analysis.limits)
