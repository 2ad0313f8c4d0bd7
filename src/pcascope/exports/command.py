"""The command that repeats an analysis."""

import re
import shlex

from pcascope.analysis.options import FILE_OPTIONS
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports.flags import arguments


def command(analysis: Analysis) -> str:
    """For a POSIX shell, in the folder that holds the files."""
    options = analysis.options
    references = {name: getattr(options, name) for name in FILE_OPTIONS}
    files = {name: analysis.source(reference).name for name, reference in references.items() if reference}
    file = re.sub("^-", "./-", analysis.name)
    return shlex.join(["pcascope", "analyze", file, *arguments(options.changed(**files))])
