"""The command that repeats an analysis."""

import re

from pcascope.analysis.options import FILE_OPTIONS
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports.flags import arguments, command_line


def command(analysis: Analysis) -> str:
    """To run in the folder that holds the files."""
    options = analysis.options
    references = {name: getattr(options, name) for name in FILE_OPTIONS}
    files = {name: analysis.source(reference).name for name, reference in references.items() if reference}
    file = re.sub("^-", "./-", analysis.name)
    return command_line(["pcascope", "analyze", file, *arguments(options.changed(**files))])
