"""The stages that describe the kept components by their variables."""

from pcascope.analysis import variables
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress


@stage("variables", "Testing the variables", needs=[PREPARATION, FIT], reads=["keep"])
def VARIABLE_TESTS(analysis: Analysis, progress: Progress) -> variables.VariableTests:
    return variables.variable_tests(*fitted(analysis), analysis.components_kept, progress)


@stage(
    "measures", "Measuring the variables", needs=[PREPARATION, FIT], reads=["keep", "rotation", "by_source"]
)
def MEASURES(analysis: Analysis, progress: Progress) -> variables.Measures:
    options = analysis.options
    return variables.measures(
        *fitted(analysis), analysis.components_kept, rotation=options.rotation, by_source=options.by_source
    )
