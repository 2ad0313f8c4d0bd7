"""An analysis as plain values: the JSON of the command line, and the dictionary of a result in Python."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, cast

from pcascope.analysis.options.inference import Rule
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.counting import count_by, with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.notices import all_notices, has_target, standardised_count
from pcascope.analysis.pipeline.observations import VALIDATION
from pcascope.analysis.pipeline.optional import Quick, Skipped, if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.scoring import has_scales, scales_of
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import ADEQUACY, TEST, TIERS
from pcascope.analysis.retention import RULE_NAMES
from pcascope.exports.groups import cluster_count, groups_record

COUNTS = (*RULE_NAMES, "standardised")
_INDICES = ("scatter", "psi", "phi", "kmo", "bartlett")


def record(analysis: Analysis, seconds: Mapping[str, float]) -> dict[str, Any]:
    """`seconds` is read last, when every stage has run."""
    fit, prepared, test = analysis.get(FIT), analysis.get(PREPARATION).prepared, analysis.get(TEST)
    return {
        "file": analysis.name,
        "observations": len(prepared.rows) if prepared.has_rows else prepared.sample_size,
        "variables": list(prepared.variables),
        "eigenvalues": _numbers(fit.eigenvalues),
        "explained": _numbers(fit.explained),
        "p_values": _numbers(test.p_values) if test.permutations else [None] * len(test.p_values),
        "counts": {name: count(analysis, name) for name in COUNTS},
        "design": design(analysis),
        "clusters": cluster_count(analysis),
        "groups": groups_record(analysis),
        "rotation": rotation(analysis),
        "scales": scales(analysis),
        "indices": indices(analysis),
        "prediction": prediction(analysis),
        "notices": [notice.text for notice in all_notices(analysis)],
        "seconds": {stage: round(time, 6) for stage, time in seconds.items()},
    }


def count(analysis: Analysis, name: str) -> int | None:
    """One of COUNTS. Only the stages that it needs are run."""
    try:
        if name == "standardised":
            return standardised_count(analysis)
        found = count_by(analysis, cast(Rule, name)).now(analysis.options)
        if name == "weaker" and found:  # here only those beyond the clear ones
            return analysis.get(TIERS).counts(analysis.options.alpha)[1]
        return found
    except Skipped:
        return None


def design(analysis: Analysis) -> dict[str, str | None]:
    found = analysis.get(DESIGN)
    return {"rows": found.rows, "subject": found.subject, "time": found.time}


def rotation(analysis: Analysis) -> dict[str, object] | None:
    components = components_of(analysis)
    if not (count := components.rotated):
        return None
    return {
        "method": analysis.options.rotation,
        "names": list(components.titles[:count]),
        "explained": _numbers(components.explained[:count]),
        "correlations": [_numbers(row) for row in components.correlations],
    }


def scales(analysis: Analysis) -> list[dict[str, object]] | None:
    if isinstance(analysis, Quick) or not has_scales(analysis):
        return None
    titles, names = components_of(analysis).titles, analysis.get(PREPARATION).prepared.variables
    return [
        {
            "name": titles[at],
            "items": [names[item] for item in scale.items],
            "reversed": [names[item] for item in scale.items[scale.reversed]],
            "alpha": _number(scale.alpha),
        }
        for at, scale in scales_of(with_number_kept(analysis)).items()
    ]


def indices(analysis: Analysis) -> dict[str, float | None]:
    adequacy = if_possible(analysis, ADEQUACY)
    values = adequacy.values if adequacy else {}
    return dict(zip(_INDICES, _numbers(map(values.get, _INDICES)), strict=True))


def prediction(analysis: Analysis) -> dict[str, object] | None:
    found = if_possible(analysis, VALIDATION) if has_target(analysis) else None
    if not found:
        return None
    scores = {"score": float(found.best.score), "baseline": float(found.baseline.score)}
    return {"target": found.target, "metric": found.metric, "model": found.best.learner.name, **scores}


def _numbers(values: Iterable[float | None]) -> list[float | None]:
    return [_number(value) for value in values]


def _number(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
