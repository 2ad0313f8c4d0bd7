"""An analysis as a few lines of text, for a terminal."""

import re
from collections.abc import Iterator

from pcascope.analysis.notices import Notice, Remedy
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.groups import GROUPS
from pcascope.analysis.pipeline.notices import all_notices
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.components.group_sentences import comparison_sentence
from pcascope.components.sentences import allowance, sentences, size_of
from pcascope.exports.flags import arguments, command_line
from pcascope.exports.groups import has_groups
from pcascope.exports.record import prediction

_MOST_COMPONENTS = 12
_LONGEST_REMEDY = 400
_PREDICTION = (
    "Predicting {target}: {metric} {score:.3f} with the {model}, against {baseline:.3f} by guessing."
)


def verdict(analysis: Analysis) -> str:
    options, tiers = analysis.options, if_possible(analysis, TIERS)
    allowed = allowance(analysis.get(PREPARATION).prepared, analysis.get(DESIGN))
    return sentences(analysis.get(FIT), analysis.get(TEST), tiers, options.alpha, options.variance, allowed)


def summary(analysis: Analysis) -> str:
    prepared = analysis.get(PREPARATION).prepared
    lines = [f"{analysis.name}: {size_of(prepared)}", verdict(analysis), "", *_components(analysis), ""]
    notes = [
        f"{'Warning' if notice.level == 'warning' else 'Note'}: {_with_remedies(notice, analysis.options)}"
        for notice in all_notices(analysis)
    ]
    if predicted := prediction(analysis):
        notes.insert(0, _PREDICTION.format(**predicted))
    if has_groups(analysis):
        removed = prepared.removed.columns if prepared.removed else ()
        found, alpha = analysis.get(GROUPS), analysis.options.alpha
        notes.insert(0, comparison_sentence(found, analysis.get(DESIGN), removed, alpha))
    return "\n".join(map(printable, [*lines, *notes, *([""] if notes else [])]))


def _components(analysis: Analysis) -> Iterator[str]:
    """A table of those that pass, and of two more."""
    fit, test, tiers = analysis.get(FIT), analysis.get(TEST), if_possible(analysis, TIERS)
    alpha = analysis.options.alpha
    passed = max(test.count(alpha), sum(tiers.counts(alpha)) if tiers else 0)
    shown = min(passed + 2, _MOST_COMPONENTS) if test.permutations else _MOST_COMPONENTS
    yield f"{'':6}{'eigenvalue':>12}{'variance':>10}{'cumulative':>12}{'p':>9}"
    for k, eigenvalue in enumerate(fit.eigenvalues[:shown]):
        p_value = f"{test.p_values[k]:.3g}" if test.permutations else "–"
        shares = f"{fit.explained[k]:10.1%}{fit.explained[: k + 1].sum():12.1%}"
        yield f"  PC{k + 1:<2}{eigenvalue:12.4g}{shares}{p_value:>9}"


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
