"""One HTML file that needs nothing else: the page's own panels, the methods and every exclusion."""

from collections.abc import Iterator, Sequence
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
from pcascope.analysis.observations.associations import described_by
from pcascope.analysis.observations.grouping import label_column, row_labels
from pcascope.analysis.pipeline.groups import compared_column
from pcascope.analysis.pipeline.notices import all_notices, has_target
from pcascope.analysis.pipeline.optional import Quick, lasting
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.components.figures.theme import TEMPLATE, THEMES
from pcascope.components.frame import ABOUT_ROWS
from pcascope.components.live import STOPS
from pcascope.components.report import Printer, cell
from pcascope.components.sentences import size_of
from pcascope.components.tabs import TABS
from pcascope.components.widgets import failure, notice_list, panel, table
from pcascope.exports import tables
from pcascope.exports.command import command
from pcascope.exports.fonts import font_rules
from pcascope.exports.methods import methods
from pcascope.exports.methods.preparing import unused_columns
from pcascope.views.caption import caption
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis

_STATIC = Path(__file__).with_name("static")
_FIGURE_SCRIPTS = Path(__file__).parent.parent / "assets" / "figures"
_CHAPTERS = {
    "overview": "Overview",
    "data": "Data",
    "components": "Components",
    "variables": "Variables",
    "groups": "Groups",
    "observations": "Observations",
    "predict": "Prediction",
}
_PANELS_OF_DATA = ("reading", "spectra")  # the appendix says how the table was prepared
# The caption and the chart of all rules repeat the first two, and the third only helps to choose settings.
_UNPRINTED = ("biplot-noise", "rules-chart", "reading-corner")
_COMPARING = ("comparison", "differences", "one_variable")
_WEAKER = "A weaker component passes only when it is retested without the stronger ones."
_COMPONENTS_LISTED = 10
_LONGEST_OPEN_LIST = 200

# Plotly compiles its WebGL drawing code at run time. No source is allowed, so no request can be made.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:">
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
    left_out = _left_out(analysis)
    printer = Printer(options, lambda name: None if name in left_out else _filled(name, analysis))
    body = printer.html(_opening(analysis))
    for title, cards in _chapters(analysis):
        if inside := printer.html(cards):
            body += f"<section><h1>{title}</h1>{inside}</section>"
    body += printer.html(_appendix(analysis))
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
        style=(_STATIC / "report.css").read_text("utf-8") + font_rules(options.font),
        body=body,
        data=to_json_plotly(data),  # escapes "<", so that no name can end the element
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _opening(analysis: Analysis) -> list[Component]:
    shape = size_of(analysis.get(PREPARATION).prepared)
    about = f"Principal component analysis of {shape} · PCAscope {version('pcascope')}"
    return [
        html.Header([html.H1(analysis.name), html.P(about)]),
        panel("verdict", html.Div(id="verdict-text"), className="verdict"),
    ]


def _chapters(analysis: Analysis) -> Iterator[tuple[str, list[Component]]]:
    has_rows = analysis.get(PREPARATION).prepared.has_rows
    for tab in ["overview"] if isinstance(analysis, Quick) else _CHAPTERS:
        cards = TABS[tab]()
        if tab == "overview":
            cards.append(_variance(analysis))
        if tab == "data":
            cards = [card for card in cards if getattr(card, "data-panel", None) in _PANELS_OF_DATA]
        if has_rows or tab not in ABOUT_ROWS:
            yield _CHAPTERS[tab], cards


def _left_out(analysis: Analysis) -> set[str]:
    """Panels that would only invite a choice, or repeat what stands elsewhere."""
    projects, predicts = analysis.options.project is not None, has_target(analysis)
    wanted = {
        **dict.fromkeys(["selection", "notices", "group_verdict"], False),
        **dict.fromkeys(_COMPARING, compared_column(analysis) is not None),
        "associations": bool(described_by(analysis.get(TABLE), analysis.options)),
        "projection": projects,
        "performance": predicts,
        "predictions": projects and predicts,
    }
    return {name for name, is_wanted in wanted.items() if not is_wanted}


def _filled(name: str, analysis: Analysis) -> dict[str, object]:
    slots: dict[str, object] = {}
    try:
        for filled in all_panels()[name](TrackedAnalysis(analysis)):
            slots |= filled
        if name == "biplot":
            slots["biplot-note"] = caption(analysis)
    except InputError as error:
        slots[f"{name}-problem"] = failure(lasting(error))
    return {slot: value for slot, value in slots.items() if slot not in _UNPRINTED}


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
    has_weaker = "tier" in columns and "weaker" in found["tier"].to_pylist()
    note = html.P(_WEAKER if has_weaker else None, className="note")
    return html.Div([html.H2("The leading components"), listing, note], className="sheet")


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
    if preparation.prepared.has_rows and len(
        rows := np.delete(np.arange(len(table.cells)), preparation.prepared.rows)
    ):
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
