"""The components as the user has set them, and the stages that describe them by their variables."""

from pcascope.analysis import variables
from pcascope.analysis.options import Options
from pcascope.analysis.options.components import names_by_number
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.matching import matches
from pcascope.analysis.variables.rotation import UNROTATED, Rotation, rotate


@stage("rotation", "Rotating the components", needs=[FIT], reads=["keep", "rotation"])
def ROTATION(analysis: Analysis, progress: Progress) -> Rotation:
    return rotate(analysis.get(FIT), analysis.components_kept, analysis.options.rotation, progress)


def components_of(analysis: Analysis) -> Components:
    """The one place that applies the rotation, the signs and the names.

    It is no stage, so a flip or a name recomputes nothing. Only a rotation waits for the number kept.
    """
    options, rotation = analysis.options, UNROTATED
    if options.rotation != "none":
        rotation = (analysis if isinstance(options.keep, int) else with_number_kept(analysis)).get(ROTATION)
    return Components(analysis.get(FIT), rotation, options.flip, options.name)


def pointing_as_before(earlier: Analysis, later: Analysis, count: int) -> Options:
    """The later options, with flips and names that let the first `count` components stay themselves."""
    before, after = components_of(earlier), components_of(later)
    found = matches(
        (earlier.get(PREPARATION).prepared, before),
        (later.get(PREPARATION).prepared, after),
        count,
        same_rows=earlier.get(TABLE).cells.shape == later.get(TABLE).cells.shape,
    )
    # Rotating makes new components, which point their own best way unless the user had set the old one.
    chosen = {*before.flip, *names_by_number(before.name)}
    fresh = {
        match.later + 1
        for match in found
        if match.earlier >= before.rotated and match.later < after.rotated and match.earlier + 1 not in chosen
    }
    flip = (set(after.flip) ^ {match.later + 1 for match in found if match.opposed}) - fresh
    # A name follows its component. One whose component has no match stays, unless another takes its place.
    moved = {match.earlier + 1: match.later + 1 for match in found}
    given = names_by_number(after.name)
    names = {number: text for number, text in given.items() if number not in {*moved, *moved.values()}}
    names |= {moved[number]: text for number, text in given.items() if number in moved}
    return later.options.changed(flip=tuple(flip), name=names)


@stage("variables", "Testing the variables", needs=[PREPARATION, FIT, DESIGN], reads=["keep"])
def VARIABLE_TESTS(analysis: Analysis, progress: Progress) -> variables.VariableTests:
    return variables.variable_tests(
        *fitted(analysis), analysis.components_kept, analysis.get(DESIGN), progress
    )


@stage(
    "measures",
    "Measuring the variables",
    needs=[PREPARATION, FIT, ROTATION],
    reads=["keep", "rotation", "flip", "name", "by_source"],
)
def MEASURES(analysis: Analysis, progress: Progress) -> variables.Measures:
    prepared, by_source = analysis.get(PREPARATION).prepared, analysis.options.by_source
    return variables.measures(
        prepared, components_of(analysis), analysis.components_kept, by_source=by_source
    )
