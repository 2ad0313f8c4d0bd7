"""The stages that read files."""

from pcascope.analysis import reading
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.preparing.replicates import averaged
from pcascope.analysis.progress import Progress
from pcascope.analysis.table import Table


@stage("read", "Reading the table", reads=ReadOptions.model_fields)
def TABLE(analysis: Analysis, progress: Progress) -> Table:
    options = analysis.options
    samples = analysis.source(options.samples) if options.samples else None
    table = analysis.remembered(
        lambda guesses: reading.read_table(
            analysis.source(),
            options,
            limits=analysis.limits,
            samples=samples,
            guesses=guesses,
            progress=progress,
        )
    )
    return averaged(table, options.average_by)


@stage("read_new", "Reading the second table", needs=[TABLE], reads=[*ReadOptions.model_fields, "project"])
def NEW_TABLE(analysis: Analysis, progress: Progress) -> Table:
    options = analysis.options
    source, training = analysis.source(options.project), analysis.get(TABLE)
    table = analysis.remembered(
        lambda guesses: reading.read_like(
            source, training, options, analysis.limits, guesses=guesses, progress=progress
        ),
        options.project,
    )
    return averaged(table, options.average_by, if_present=True)
