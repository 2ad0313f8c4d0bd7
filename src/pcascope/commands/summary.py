"""What `pcascope analyze` prints about a file."""

import json
import math
import re
import shlex
from collections.abc import Iterable, Mapping

from pcascope.analysis.notices import Notice, Remedy, counted
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.counting import count_by
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.notices import all_notices, has_target, standardised_count
from pcascope.analysis.pipeline.observations import VALIDATION
from pcascope.analysis.pipeline.optional import Quick, if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import ADEQUACY, TEST, TIERS
from pcascope.analysis.retention import RULE_NAMES
from pcascope.components.sentences import sentences
from pcascope.exports.flags import arguments

_QUICK_RULES = ("permutation", "variance")
_INDICES = ("scatter", "psi", "phi", "kmo", "bartlett")
_MOST_COMPONENTS = 12
_LONGEST_REMEDY = 100
_PREDICTION = (
    "Predicting {target}: {metric} {score:.3f} with the {model}, against {baseline:.3f} by guessing."
)


def for_people(analysis: Analysis) -> str:
    options, fit, test = analysis.options, analysis.get(FIT), analysis.get(TEST)
    rows, variables = analysis.get(PREPARATION).prepared.matrix.shape
    tiers = if_possible(analysis, TIERS)
    passed = max(test.count(options.alpha), sum(tiers.counts(options.alpha)) if tiers else 0)
    shown = min(passed + 2, _MOST_COMPONENTS, len(fit.eigenvalues))
    lines = [
        f"{analysis.name}: {counted(rows, 'observation')} × {counted(variables, 'variable')}",
        sentences(fit, test, tiers, options.alpha, options.variance),
        "",
        f"{'':6}{'eigenvalue':>12}{'variance':>10}{'cumulative':>12}{'p':>9}",
        *(
            f"  PC{k + 1:<2}{fit.eigenvalues[k]:12.4g}{fit.explained[k]:10.1%}"
            f"{fit.explained[: k + 1].sum():12.1%}{test.p_values[k]:9.3g}"
            for k in range(shown)
        ),
        "",
    ]
    remarks = [
        f"{'Warning' if notice.level == 'warning' else 'Note'}: {_with_remedies(notice, options)}"
        for notice in all_notices(analysis)
    ]
    if prediction := _prediction(analysis):
        remarks.insert(0, _PREDICTION.format(**prediction))
    return "\n".join(map(printable, [*lines, *remarks, *([""] if remarks else [])]))


def for_programs(analysis: Analysis, seconds: Mapping[str, float]) -> str:
    """`seconds` is read last, when every stage has run."""
    quick = isinstance(analysis, Quick)
    options, fit, test = analysis.options, analysis.get(FIT), analysis.get(TEST)
    prepared = analysis.get(PREPARATION).prepared
    counts: dict[str, int | None] = {
        rule: None if quick and rule not in _QUICK_RULES else count_by(analysis, rule).now(options)
        for rule in RULE_NAMES
    }
    if not quick:
        counts["weaker"] = analysis.get(TIERS).counts(options.alpha)[1]
    indices = {} if quick else analysis.get(ADEQUACY).values
    record = {
        "file": analysis.name,
        "observations": len(prepared.rows),
        "variables": prepared.variables,
        "eigenvalues": _numbers(fit.eigenvalues),
        "explained": _numbers(fit.explained),
        "p_values": _numbers(test.p_values),
        "counts": {**counts, "standardised": standardised_count(analysis)},
        "indices": dict(zip(_INDICES, _numbers(map(indices.get, _INDICES)), strict=True)),
        "prediction": _prediction(analysis),
        "notices": [notice.text for notice in all_notices(analysis)],
        "seconds": {stage: round(time, 6) for stage, time in seconds.items()},
    }
    return json.dumps(record, allow_nan=False)


def _with_remedies(notice: Notice, options: Options) -> str:
    """The notice, with the option behind each of its one-click changes where that is brief."""
    hints = ((remedy.label, _command_for(remedy, options)) for remedy in notice.remedies)
    brief = [f"[{label}: {words}]" for label, words in hints if 0 < len(words) <= _LONGEST_REMEDY]
    return " ".join([notice.text, *brief])


def printable(line: str) -> str:
    """A name from a file can neither break the line nor command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", line)


def _command_for(remedy: Remedy, options: Options) -> str:
    return shlex.join(arguments(options.changed(**remedy.options).with_roles(remedy.roles), options))


def _prediction(analysis: Analysis) -> dict[str, object] | None:
    found = if_possible(analysis, VALIDATION) if has_target(analysis) else None
    if not found:
        return None
    scores = {"score": float(found.best.score), "baseline": float(found.baseline.score)}
    return {"target": found.target, "metric": found.metric, "model": found.best.learner.name, **scores}


def _numbers(values: Iterable[float | None]) -> list[float | None]:
    return [float(value) if value is not None and math.isfinite(value) else None for value in values]
