"""The stages that say whether the groups differ, and in what."""

from pcascope.analysis.groups import differences, permanova
from pcascope.analysis.groups.question import Question
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.observations.associations import tested_column
from pcascope.analysis.observations.grouping import Grouping
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.observations import observed
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.preparing.roles import suggestion
from pcascope.analysis.progress import Progress

_NEEDS = (TABLE, PREPARATION, DESIGN)
_READS = ("groups", "colour", "second_factor", "exclude", "encode", "merge", "seed")


def compared_column(analysis: Analysis) -> str | None:
    """The column asked for, or else the one that colours the points, unless the PCA was made of it."""
    options, table = analysis.options, analysis.get(TABLE)
    prepared, colour, ignored = analysis.get(PREPARATION).prepared, options.colour, options.exclude
    usable = (
        name
        for name in (colour, table.guesses.group)
        if name in table.positions and name not in ignored and name not in prepared.sources
    )
    return options.groups or next(usable, None)


def question_of(analysis: Analysis) -> Question:
    prepared, name, second = observed(analysis), compared_column(analysis), analysis.options.second_factor
    if name is None:
        raise InputError("Choose a column of groups to compare, or add a sample sheet that has one.")
    further = _column(analysis, second, "second_factor") if second and second != name else None
    return Question.about(_column(analysis, name, "groups"), analysis.get(DESIGN), prepared.removed, further)


def _column(analysis: Analysis, name: str, option: str) -> Grouping:
    table, prepared = analysis.get(TABLE), observed(analysis)
    forget = Remedy("Forget this column", {option: None})
    if name not in table.positions:
        raise InputError(f"The table has no column named “{name}”.{suggestion(name, table.names)}", forget)
    if name in prepared.sources:
        raise InputError(
            f"“{name}” is one of the variables analysed, so the rows are bound to differ with it.",
            Remedy("Make it metadata", roles={name: "metadata"}),
            forget,
        )
    return tested_column(table, name, prepared.rows, analysis.options)


@stage("groups", "Comparing the groups", needs=_NEEDS, reads=[*_READS, "permutations"])
def GROUPS(analysis: Analysis, progress: Progress) -> permanova.Comparison:
    options, matrix = analysis.options, observed(analysis).matrix
    return permanova.compare(
        matrix, question_of(analysis), permutations=options.permutations, seed=options.seed, progress=progress
    )


@stage("pairs", "Comparing each pair of groups", needs=_NEEDS, reads=[*_READS, "permutations"])
def PAIRS(analysis: Analysis, progress: Progress) -> tuple[permanova.Pair, ...]:
    options, matrix = analysis.options, observed(analysis).matrix
    return permanova.compare_pairs(
        matrix, question_of(analysis), permutations=options.permutations, seed=options.seed, progress=progress
    )


@stage("differences", "Comparing the groups in each variable", needs=_NEEDS, reads=_READS)
def DIFFERENCES(analysis: Analysis, progress: Progress) -> differences.Differences:
    return differences.find_differences(observed(analysis), question_of(analysis), analysis.options.seed)
