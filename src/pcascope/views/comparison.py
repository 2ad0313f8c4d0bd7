"""What differs between two analyses of one table: their settings, their size and their components."""

from collections.abc import Iterator, Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.options import FILE_OPTIONS, SETTINGS
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.counting import count_by
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.components.figures.styling import styled
from pcascope.components.loading_table import decimal
from pcascope.components.slots import Figure
from pcascope.components.widgets import table
from pcascope.views.scene import biplot_figure, scene_of
from pcascope.views.tracking import TrackedAnalysis

_COMPONENTS = 3
_FEWEST_SHARED = 3  # rows, for a correlation


def whole_biplot(analysis: Analysis) -> Figure:
    tracked = TrackedAnalysis(analysis.under(analysis.options.changed(plot="plane", zoom=())))
    return styled(biplot_figure(tracked, scene_of(tracked)), analysis.options)


def facts(pair: Sequence[Analysis], names: Sequence[str]) -> list[Component]:
    settings = [
        [name.replace("_", " ").capitalize(), *(_setting(one, name) for one in pair)]
        for name in SETTINGS
        if len({getattr(one.options, name) for one in pair}) > 1
    ]
    left, right = map(_results, pair)
    results = [[title, left.get(title, ""), right.get(title, "")] for title in left | right]
    return [
        html.P(" ".join(_agreement(*pair))),
        table(["Setting", *names], settings, "compared-facts")
        if settings
        else html.P("No setting that changes a number differs."),
        table(["Result", *names], results, "compared-facts"),
    ]


def _setting(analysis: Analysis, name: str) -> str:
    value = getattr(analysis.options, name)
    if name in FILE_OPTIONS:
        return analysis.source(value).name if value else "none"
    if isinstance(value, tuple):
        return listed([str(item) for item in value]) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)


def _results(analysis: Analysis) -> dict[str, str]:
    prepared, components = analysis.get(PREPARATION).prepared, components_of(analysis)
    results = {"Variables": f"{len(prepared.variables):,}"}
    if prepared.has_rows:
        clear = count_by(analysis, "clear").now(analysis.options)
        results = {"Observations": f"{len(prepared.rows):,}", **results, "Clear components": str(clear)}
    shares = enumerate(components.explained[:_COMPONENTS], 1)
    return results | {f"Variance of component {number}": f"{share:.1%}" for number, share in shares}


def _agreement(left: Analysis, right: Analysis) -> Iterator[str]:
    """How alike the scores are, on the rows that both analyse."""
    # Another reading may number the rows differently.
    if any(getattr(left.options, name) != getattr(right.options, name) for name in TABLE.depends):
        yield "The two read the file differently, so their scores are not compared."
        return
    prepared = [one.get(PREPARATION).prepared for one in (left, right)]
    if not prepared[0].has_rows:
        yield "A matrix has no observations, so there are no scores to compare."
        return
    shared, *positions = np.intersect1d(prepared[0].rows, prepared[1].rows, return_indices=True)
    if len(shared) < _FEWEST_SHARED:
        yield "The two share too few observations to compare their scores."
        return
    components = [components_of(one) for one in (left, right)]
    count = min(_COMPONENTS, *map(len, components))
    scores = [
        own.scores(matrix.matrix, count)[rows]
        for own, matrix, rows in zip(components, prepared, positions, strict=True)
    ]
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.diagonal(np.corrcoef(np.hstack(scores), rowvar=False), offset=count)
    each = [f"{decimal(r)} on component {n}" for n, r in enumerate(correlations, 1)]
    yield f"Over the {counted(len(shared), 'observation')} in both, the scores correlate at {listed(each)}."
    if (correlations < 0).any():
        yield "A negative sign means only that the axis points the other way."
