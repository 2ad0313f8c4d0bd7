"""The cards of the Variables tab that put the components to use: loading table, scales and index."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import InputError, Notice, counted, listed
from pcascope.analysis.observations.grouping import label_column, row_labels
from pcascope.analysis.pipeline.components import MEASURES
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.scoring import has_scales, index_of, is_questionnaire, scales_of, wants_scales
from pcascope.analysis.variables.index import NO_FORMULA, Formula, formula
from pcascope.analysis.variables.scales import Scale
from pcascope.components.live import Rows
from pcascope.components.loading_table import MOST_COLUMNS, decimal, loading_table
from pcascope.components.numbers import with_minus
from pcascope.components.slots import Grid, GridColumn, Shown
from pcascope.components.widgets import button, content, notice_list, table
from pcascope.views.caveats import if_noise, noise_among
from pcascope.views.shown import shown_components, shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_RANKED, _MOST_TERMS, _MOST_ITEMS = 2000, 60, 60
_NAMED_AT_EACH_END = 3
_CORRELATIONS = {"pearson": "Pearson", "spearman": "Spearman", "polychoric": "polychoric"}


def wants_loading_table(analysis: TrackedAnalysis) -> bool:
    chosen = analysis.options.loading_table
    return wants_scales(analysis) or is_questionnaire(analysis) if chosen is None else chosen


def _has_rows(analysis: TrackedAnalysis) -> bool:
    return analysis.get(PREPARATION).prepared.has_rows


@panel
def paper(analysis: TrackedAnalysis) -> Slots:
    yield {"paper-card": Shown(wanted := wants_loading_table(analysis))}
    if not wanted:
        return
    analysis = analysis.with_number_kept()
    found, prepared = analysis.get(MEASURES), analysis.get(PREPARATION).prepared
    if len(found.titles) > MOST_COLUMNS:
        raise InputError(
            f"The table has room for {MOST_COLUMNS} components. Keep fewer, or export the loadings."
        )
    alphas = {at: scale.alpha for at, scale in scales_of(analysis).items()} if has_scales(analysis) else {}
    found = replace(found, names=shown_names(analysis, found.names))
    size = len(prepared.rows) if prepared.has_rows else prepared.sample_size
    # A file of correlations does not say of which kind they are.
    matrix = f"{_CORRELATIONS[prepared.correlation]} correlations" if prepared.has_rows else "correlations"
    if prepared.scale != "unit":
        matrix = "Pareto-scaled covariances" if prepared.scale == "pareto" else "covariances"
    sample = f"the {matrix} of {counted(len(prepared.variables), 'variable')}" + (
        f" (N = {size:,})" if size else ""
    )
    components = shown_components(analysis)
    yield {
        "paper-table": loading_table(
            found,
            components,
            analysis.options.cutoff,
            alphas,
            sample,
            _noise_in_table(analysis, found.titles),
        )
    }


def _noise_in_table(analysis: TrackedAnalysis, titles: Sequence[str]) -> object:
    """It goes into the table's note, so that it is pasted along."""

    def sentence(noise: list[int]) -> str:
        return f" {listed([titles[at] for at in noise])} did not stand out from noise." if noise else ""

    return analysis.live.by("alpha", noise_among(analysis, range(len(titles))), sentence)


@panel
def reliability(analysis: TrackedAnalysis) -> Slots:
    yield {"reliability-card": Shown(wanted := wants_scales(analysis) and _has_rows(analysis))}
    if not wanted:
        return
    analysis = analysis.with_number_kept()
    scales, titles = scales_of(analysis), shown_components(analysis).titles
    names, cutoff = analysis.get(PREPARATION).prepared.variables, analysis.options.cutoff
    shown = shown_names(analysis, names)
    chance = "This component is noise, so these items form no scale."
    parts = [
        _scale(titles[at], scale, names, shown, if_noise(analysis, at, chance))
        for at, scale in scales.items()
    ]
    used = {at for scale in scales.values() for at in scale.items.tolist()}
    if spare := [name for at, name in enumerate(names) if at not in used]:
        drop = [_drop(name, f"Drop {name}") for name in spare[:5]]
        text = f"In no scale, with no loading of {cutoff:g} or more: {listed(spare)}. "
        parts.append(html.P([text, *drop], className="note"))
    if dropped := list(analysis.options.exclude):
        restore = [
            button(f"Restore {name}", "edit", {"remove": {"exclude": [name]}}, look="link")
            for name in dropped[-5:]
        ]
        parts.append(html.P([f"Left out: {listed(dropped)}. ", *restore], className="note"))
    yield {"scale-list": parts}


def _drop(name: str, label: str) -> Component:
    return button(
        label, "edit", {"roles": {name: "ignored"}}, look="link", aria_label=f"Drop {name} and refit"
    )


def _scale(
    title: str, scale: Scale, names: Sequence[str], shown: Sequence[str], warning: object
) -> Component:
    rows = []
    for at, item in enumerate(scale.items[:_MOST_ITEMS].tolist()):
        name = [
            shown[item],
            html.Small(f"reversed: {scale.reversal:g} − answer") if scale.reversed[at] else "",
        ]
        without = decimal(scale.alpha_if_dropped[at])
        better = html.Strong(without) if scale.alpha_if_dropped[at] > scale.alpha else without
        rows.append(
            [
                name,
                decimal(scale.loadings[at]),
                decimal(scale.item_rest[at]),
                better,
                _drop(names[item], "Drop"),
            ]
        )
    about = counted(len(scale.items), "item")
    if len(scale.items) > 1:
        about += f", Cronbach's α = {decimal(scale.alpha)} (standardised {decimal(scale.standardised_alpha)})"
    head = [
        "Item",
        "Loading",
        "Item–rest r",
        "α if dropped",
        html.Span("Refit", className="visually-hidden hint"),
    ]
    heading = html.H3([title, html.Span(f" · {about}")])
    return html.Section(
        [heading, html.Div(content([warning])), table(head, rows, "numbers")], className="scale"
    )


@panel
def ranking(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield {"ranking-card": Shown(wanted := options.index is not None and _has_rows(analysis))}
    if not wanted:
        return
    yield analysis.controls("index_groups")
    if options.rotation != "none":
        analysis = analysis.with_number_kept()
    index, components = index_of(analysis), shown_components(analysis)
    file, preparation = analysis.get(TABLE), analysis.get(PREPARATION)
    order = index.best_first
    if cut := len(order) > _MOST_RANKED:
        order = np.r_[order[: _MOST_RANKED // 2], order[-_MOST_RANKED // 2 :]]
    labels = row_labels(file, options, preparation.prepared.rows[order])
    label = label_column(file, options)

    ends = [name if label else f"row {name}" for name in labels]
    few = min(_NAMED_AT_EACH_END, len(ends) // 2)
    summary = [
        if_noise(analysis, index.position, "This component is noise, so the ranking is chance. "),
        f"{components.titles[index.position]} is highest for {listed(ends[:few])}, ",
        f"and lowest for {listed(ends[::-1][:few])}. ",
        button("Wrong way round? Flip it", "edit", {"toggle": {"flip": options.index}}, look="link"),
    ]
    notices = [Notice(f"The list shows {_MOST_RANKED // 2:,} rows at each end. The download has all.")] * cut
    heads = [
        GridColumn("rank", "Rank", ",.0f", {"minWidth": 64, "maxWidth": 80}),
        GridColumn("label", label or "Row", extra={"flex": 2, "tooltipField": "label"}),
        GridColumn("points", "0–100", ".1f", {"minWidth": 64}),
        GridColumn("group", index.group_name.capitalize(), ".0f", {"minWidth": 72}),
    ]
    rows: dict[str, Any] = {
        "rank": index.ranks[order],
        "label": labels,
        "points": index.points[order],
        "group": index.groups[order],
    }
    of_score = formula(preparation, components, index.position)
    yield {
        "index-summary": [html.P(content(*summary), className="answer"), *notice_list(notices)],
        "with-formula": Shown(of_score is not None),
        "index-grid": Grid(heads, Rows(rows)),
        "index-formula": _formula(index.in_points(of_score))
        if of_score
        else html.P(NO_FORMULA, className="note"),
    }


def _formula(found: Formula) -> list[Component]:
    terms = zip(found.terms[:_MOST_TERMS], found.coefficients.tolist(), strict=False)
    rows = [[term, with_minus(f"{value:+.5g}")] for term, value in [("Constant", found.constant), *terms]]
    note = (
        "The index from 0 to 100 is the constant plus each value, in the file's units, times its coefficient."
    )
    if len(found.terms) > _MOST_TERMS:
        note += f" The download has the other {counted(len(found.terms) - _MOST_TERMS, 'term')}."
    return [table(["Formula", "Coefficient"], rows, "numbers"), html.P(note, className="note")]
