"""An analysis as a few lines of text, for a terminal."""

import re

from pcascope.analysis.notices import Notice, Remedy, counted
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.notices import all_notices
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.components.sentences import sentences
from pcascope.exports.flags import arguments, command_line
from pcascope.exports.record import prediction

_MOST_COMPONENTS = 12
_LONGEST_REMEDY = 100
_PREDICTION = (
    "Predicting {target}: {metric} {score:.3f} with the {model}, against {baseline:.3f} by guessing."
)


def verdict(analysis: Analysis) -> str:
    options, tiers = analysis.options, if_possible(analysis, TIERS)
    return sentences(analysis.get(FIT), analysis.get(TEST), tiers, options.alpha, options.variance)


def summary(analysis: Analysis) -> str:
    options, fit, test = analysis.options, analysis.get(FIT), analysis.get(TEST)
    rows, variables = analysis.get(PREPARATION).prepared.matrix.shape
    tiers = if_possible(analysis, TIERS)
    passed = max(test.count(options.alpha), sum(tiers.counts(options.alpha)) if tiers else 0)
    shown = min(passed + 2, _MOST_COMPONENTS, len(fit.eigenvalues))
    lines = [
        f"{analysis.name}: {counted(rows, 'observation')} × {counted(variables, 'variable')}",
        verdict(analysis),
        "",
        f"{'':6}{'eigenvalue':>12}{'variance':>10}{'cumulative':>12}{'p':>9}",
        *(
            f"  PC{k + 1:<2}{fit.eigenvalues[k]:12.4g}{fit.explained[k]:10.1%}"
            f"{fit.explained[: k + 1].sum():12.1%}{test.p_values[k]:9.3g}"
            for k in range(shown)
        ),
        "",
    ]
    notes = [
        f"{'Warning' if notice.level == 'warning' else 'Note'}: {_with_remedies(notice, options)}"
        for notice in all_notices(analysis)
    ]
    if predicted := prediction(analysis):
        notes.insert(0, _PREDICTION.format(**predicted))
    return "\n".join(map(printable, [*lines, *notes, *([""] if notes else [])]))


def _with_remedies(notice: Notice, options: Options) -> str:
    """The notice, with the option behind each of its one-click changes where that is brief."""
    hints = ((remedy.label, _command_for(remedy, options)) for remedy in notice.remedies)
    brief = [f"[{label}: {words}]" for label, words in hints if 0 < len(words) <= _LONGEST_REMEDY]
    return " ".join([notice.text, *brief])


def printable(line: str) -> str:
    """A name from a file can neither break the line nor command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", line)


def _command_for(remedy: Remedy, options: Options) -> str:
    return command_line(arguments(options.changed(**remedy.options).with_roles(remedy.roles), options))
