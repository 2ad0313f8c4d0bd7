"""The tables of rotated components, of a questionnaire's scales and of an index."""

import numpy as np
import pyarrow as pa

from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.scoring import index_of, scales_of
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.variables.index import NO_FORMULA, formula, is_weighted_sum
from pcascope.analysis.variables.rotation import OBLIQUE
from pcascope.exports.tables import by_row

_SCALE_COLUMNS = (
    "component",
    "name",
    "item",
    "loading",
    "reversed",
    "item_rest",
    "alpha_if_dropped",
    "alpha",
    "standardised_alpha",
)


def rotated(analysis: Analysis) -> pa.Table:
    """Each rotated component's name and variance, and its correlations with the others."""
    components = components_of(analysis)
    count = components.rotated
    codes = components.codes[:count]
    return pa.table(
        {
            "component": pa.array(codes, pa.string()),
            "name": pa.array(components.titles[:count], pa.string()),
            "variance": components.variances[:count],
            "explained": components.explained[:count],
            **dict(zip(codes, components.correlations, strict=True)),
        }
    )


def structure(analysis: Analysis) -> pa.Table:
    components = components_of(analysis)
    columns = zip(components.codes, components.structure(components.rotated).T, strict=False)
    return pa.table({"variable": analysis.get(PREPARATION).prepared.variables, **dict(columns)})


def scales(analysis: Analysis) -> pa.Table:
    """One row for each item of each scale."""
    components, names = components_of(analysis), analysis.get(PREPARATION).prepared.variables
    rows = [
        (
            components.codes[at],
            components.titles[at],
            names[item],
            scale.loadings[place],
            scale.reversed[place],
            scale.item_rest[place],
            scale.alpha_if_dropped[place],
            scale.alpha,
            scale.standardised_alpha,
        )
        for at, scale in scales_of(with_number_kept(analysis)).items()
        for place, item in enumerate(scale.items.tolist())
    ]
    return pa.table(
        {
            title: pa.array([row[at] for row in rows], from_pandas=True)
            for at, title in enumerate(_SCALE_COLUMNS)
        }
    )


def scale_scores(analysis: Analysis) -> pa.Table:
    """A column is called by its component's name, unless two have the same."""
    components, found = components_of(analysis), scales_of(with_number_kept(analysis))
    titles = (
        components.titles if len({components.titles[at] for at in found}) == len(found) else components.codes
    )
    return by_row(analysis, {f"{titles[at]}_scale": scale.scores for at, scale in found.items()})


def index(analysis: Analysis) -> pa.Table:
    """Best rank first."""
    found = index_of(analysis)
    results = {
        "score": found.scores,
        "index": found.points,
        "rank": found.ranks,
        found.group_name: found.groups,
    }
    return by_row(analysis, results).take(found.best_first)


def index_formula(analysis: Analysis) -> pa.Table:
    found = index_of(analysis)
    of_score = formula(analysis.get(PREPARATION), components_of(analysis), found.position)
    if of_score is None:
        raise InputError(NO_FORMULA)
    columns = {"score": of_score, "index": found.in_points(of_score)}
    coefficients = {name: np.r_[each.constant, each.coefficients] for name, each in columns.items()}
    return pa.table({"term": ["(constant)", *of_score.terms], **coefficients})


def is_rotated(analysis: Analysis) -> bool:
    return analysis.options.rotation != "none"


def is_oblique(analysis: Analysis) -> bool:
    return analysis.options.rotation in OBLIQUE


def has_index(analysis: Analysis) -> bool:
    return analysis.options.index is not None


def has_formula(analysis: Analysis) -> bool:
    return has_index(analysis) and is_weighted_sum(analysis.get(PREPARATION))
