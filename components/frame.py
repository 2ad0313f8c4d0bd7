"""What surrounds the tabs: the top bar, the sidebar and the verdict."""

import json
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options import Options
from pcascope.components.export_dialogs import export_dialog, figure_dialog
from pcascope.components.glossary import HELP
from pcascope.components.live import STOPS, Threshold
from pcascope.components.tabs import TABS, tab_layout
from pcascope.components.versions import versions_button
from pcascope.components.widgets import (
    attributes,
    button,
    explained,
    field,
    fold,
    icon,
    icon_button,
    number,
    panel,
    select,
)

SCALES = {"unit": "Unit variance", "pareto": "Pareto", "none": "None (centred only)"}
THRESHOLD_NAMES: dict[Threshold, str] = {
    "alpha": "Significance α",
    "variance": "Variance target",
    "cutoff": "Loading cut-off",
}
_TERMS: dict[str, str] = dict([*THRESHOLD_NAMES.items(), ("keep", "Components kept"), ("scale", "Scaling")])
ABOUT_ROWS = ("observations", "groups", "predict")


def top_bar(prefix: str, *middle: Any) -> Component:
    brand = html.A(
        [html.Img(src=f"{prefix}assets/logo.svg", alt=""), "PCAscope"], href=prefix, className="brand"
    )
    theme = icon_button("circle-half", "Switch between light and dark", "switchTheme")
    return html.Header([brand, *middle, theme], className="top-bar")


def _threshold(name: Threshold) -> Component:
    """assets/page/thresholds.js adds the slider and the box."""
    stops, label = STOPS[name], THRESHOLD_NAMES[name]
    scale = {
        "label": label,
        "min": stops[0],
        "max": stops[-1],
        "step": round(stops[1] - stops[0], 3),
        "percent": name == "variance",
    }
    caption = explained(html.Span(label), name)
    inputs = html.Div(id=name, className="slider", **attributes(data_scale=json.dumps(scale)))
    return html.Div([caption, inputs], className=f"field threshold {name}")


def _choice(control: Any) -> Component:
    caption = explained(html.Label(_TERMS[control.id], htmlFor=control.id), control.id)
    return html.Div([caption, control], className="field")


def _sidebar(most_permutations: int) -> Component:
    sliders = html.Div([_threshold(name) for name in THRESHOLD_NAMES], className="thresholds")
    keep = panel("keep", _choice(select("keep")), html.P(id="keep-note", className="note"))
    settings = panel(
        "settings",
        _choice(select("scale", SCALES)),
        fold(
            "Permutations and seed",
            field("Permutations", number("permutations", 19, most_permutations), "permutations"),
            field("Seed", number("seed", 0, 2**32 - 1), "seed"),
        ),
        className="settings",
    )
    # A keyboard cannot rest on a term, so the same explanations are here.
    terms = [
        html.P([html.Strong(f"{name}. "), HELP[term]], className="note") for term, name in _TERMS.items()
    ]
    parts = [sliders, keep, settings, fold("Help", *terms)]
    return html.Aside(parts, className="sidebar", **attributes(aria_label="Settings"))


def _verdict() -> Component:
    status = html.Div(
        [
            html.Span(),
            html.Small(),
            html.Progress(max="1", **attributes(aria_label="Progress")),
            button("Cancel", "cancel", look="link cancel"),
            button("Resume", "resume", look="link resume"),
        ],
        id="status",
    )
    verdict = panel("verdict", html.Div(id="verdict-text"), announces=True)
    return html.Div([verdict, status], id="verdict", className="sheet", role="status")


def analysis_page(
    prefix: str,
    name: str,
    options: Options,
    *,
    expiry: str | None,
    most_permutations: int,
    versions: Component,
) -> Component:
    about = [html.H1(name, title=name), panel("shape", html.Span(id="shape-text"))]
    if expiry:
        about.append(html.Span(f"Deleted on {expiry}", className="expiry"))
    bar = top_bar(
        prefix,
        html.Div(about, className="about"),
        versions_button(),
        button([icon("link-45deg"), "Share"], "share", id="share"),
        button([icon("box-arrow-down"), "Export"], "openExport", look="primary", id="export"),
    )
    choices = [
        {"value": tab, "label": html.Span(tab.capitalize(), className="needs-rows" * (tab in ABOUT_ROWS))}
        for tab in TABS
    ]
    tab_bar = html.Nav(
        dbc.RadioItems(id="tab", options=choices, value=options.tab, name="tab"), className="tabs"
    )
    body = html.Div(tab_layout(options.tab), id="tab-body")
    main = html.Main([versions, _verdict(), tab_bar, body])
    workspace = html.Div([_sidebar(most_permutations), main], className="workspace")
    return html.Div([bar, workspace, export_dialog(), figure_dialog()], className="analysis")
