"""One HTML file that needs nothing else: the page's own panels, the methods and every exclusion."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from pcascope.analysis.notices import InputError, counted
from pcascope.analysis.observations.grouping import label_column, row_labels
from pcascope.analysis.pipeline.notices import all_notices, has_target
from pcascope.analysis.pipeline.optional import Quick, lasting
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.components.figures.theme import TEMPLATE, THEMES
from pcascope.components.live import STOPS
from pcascope.components.report import Printer, cell
from pcascope.components.tabs import TABS
from pcascope.components.widgets import failure, notice_list, panel, table
from pcascope.exports import tables
from pcascope.exports.command import command
from pcascope.exports.methods import methods
from pcascope.exports.methods.preparing import unused_columns
from pcascope.views.caption import caption
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis

_STATIC = Path(__file__).with_name("static")
_FIGURE_SCRIPTS = Path(__file__).parent.parent / "assets" / "figures"
_CHAPTERS = {
    "overview": "Overview",
    "components": "Components",
    "variables": "Variables",
    "observations": "Observations",
    "predict": "Prediction",
}
_COMPONENTS_LISTED = 10
_LONGEST_OPEN_LIST = 200

# Plotly compiles its WebGL drawing code at run time. No source is allowed, so no request can be made.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title} · PCAscope report</title>
<style>{style}</style>
<main>{body}</main>
<script type="application/json" id="report-data">{data}</script>
{scripts}
</html>
"""


def report(analysis: Analysis) -> str:
    options = analysis.options
    printer = Printer(options)
    layout = _layout(analysis)
    slots = {
        name: value for card in _panels(layout) for name, value in _filled(_name(card), analysis).items()
    }
    with suppress(InputError):  # then the biplot's own card says why
        slots["biplot-note"] = caption(analysis)
    body = printer.html([*layout, *_appendix(analysis)], slots)
    data = {
        "figures": printer.figures,
        "blobs": printer.packer.blobs,
        "thresholds": {name: getattr(options, name) for name in STOPS},
        "colours": THEMES["light"],
        "template": printer.packer.pack(TEMPLATE),
        "zoom": options.zoom,
    }
    own = [*sorted(_FIGURE_SCRIPTS.glob("*.js")), _STATIC / "report.js"]
    scripts = [get_plotlyjs(), *(path.read_text("utf-8") for path in own)]
    return _PAGE.format(
        title=escape(analysis.name),
        style=(_STATIC / "report.css").read_text("utf-8"),
        body=body,
        data=to_json_plotly(data),  # escapes "<", so that no name can end the element
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _layout(analysis: Analysis) -> list[Component]:
    rows, variables = analysis.get(PREPARATION).prepared.matrix.shape
    shape = f"{counted(rows, 'observation')} × {counted(variables, 'variable')}"
    about = f"Principal component analysis of {shape} · PCAscope {version('pcascope')}"
    parts: list[Component] = [
        html.Header([html.H1(analysis.name), html.P(about)]),
        panel("verdict", html.Div(id="verdict-text"), className="verdict"),
    ]
    projects, predicts = analysis.options.project is not None, has_target(analysis)
    wanted = {
        "selection": False,
        "notices": False,  # the appendix has them all
        "projection": projects,
        "performance": predicts,
        "predictions": projects and predicts,
    }
    for tab in ["overview"] if isinstance(analysis, Quick) else _CHAPTERS:
        cards = [card for card in _panels(TABS[tab]()) if wanted.get(_name(card), True)]
        if tab == "overview":
            cards.append(_variance(analysis))
        if cards:
            parts.append(_chapter(_CHAPTERS[tab], *cards))
    return parts


def _panels(node: Any) -> Iterator[Component]:
    if isinstance(node, list):
        for child in node:
            yield from _panels(child)
    elif _name(node):
        yield node
    elif isinstance(node, Component):
        yield from _panels(getattr(node, "children", None))


def _name(node: object) -> str:
    return getattr(node, "data-panel", "")


def _filled(name: str, analysis: Analysis) -> dict[str, object]:
    slots: dict[str, object] = {}
    try:
        for filled in all_panels()[name](TrackedAnalysis(analysis)):
            slots |= filled
    except InputError as error:
        slots[f"{name}-problem"] = failure(lasting(error))
    return slots


def _chapter(title: str, *cards: Any) -> Component:
    return html.Section([html.H1(title), *cards])


def _variance(analysis: Analysis) -> Component:
    columns = {
        "component": ("Component", ""),
        "eigenvalue": ("Eigenvalue", ".4g"),
        "shuffled_95": ("Shuffled, 95th percentile", ".4g"),
        "explained": ("Variance", ".1%"),
        "cumulative": ("Cumulative", ".1%"),
        "p_value": ("p", ".3g"),
        "tier": ("Tier", ""),
    }
    found = tables.variance(analysis)
    columns = {name: column for name, column in columns.items() if name in found.column_names}
    rows = [
        [cell(row[name], number_format) for name, (_, number_format) in columns.items()]
        for row in found.slice(0, _COMPONENTS_LISTED).to_pylist()
    ]
    listing = table([title for title, _ in columns.values()], rows, "numbers")
    return html.Div([html.H2("The leading components"), listing], className="sheet")


def _appendix(analysis: Analysis) -> list[Component]:
    paragraph, references = methods(analysis).rsplit("\n\n", 1)
    return [
        _chapter("Notices", *notice_list(all_notices(analysis)) or [html.P("There are none.")]),
        _chapter("Exclusions", *_exclusions(analysis) or [html.P("Every row and column was analysed.")]),
        _chapter(
            "Methods",
            html.P(paragraph),
            html.P(references, className="references"),
            html.H2("To repeat this analysis"),
            html.Pre(command(analysis)),
        ),
    ]


def _exclusions(analysis: Analysis) -> list[Component]:
    table, preparation, options = analysis.get(TABLE), analysis.get(PREPARATION), analysis.options
    lists = [
        _names(f"{counted(len(names), 'column')} not analysed ({why})", names)
        for why, names in unused_columns(table, preparation, options).items()
    ]
    if len(rows := np.delete(np.arange(len(table.cells)), preparation.prepared.rows)):
        names = [str(row + 1) for row in rows.tolist()]
        if label_column(table, options):
            names = [
                f"{label} (row {n})" for label, n in zip(row_labels(table, options, rows), names, strict=True)
            ]
        lists.append(_names(f"{counted(len(rows), 'row')} left out", names))
    return lists


def _names(title: str, names: Sequence[str]) -> Component:
    """A list that would fill pages is folded, and printed only once it has been opened."""
    return html.Details(
        [html.Summary(title), html.P(", ".join(names))], open=len(names) <= _LONGEST_OPEN_LIST
    )
