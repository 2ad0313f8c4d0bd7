"""What surrounds the tabs: the top bar, the sidebar and the verdict."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from pcascope.analysis.options import Options
from pcascope.analysis.options.inference import Thresholds
from pcascope.components.export_dialogs import export_dialog, figure_dialog
from pcascope.components.live import STOPS, Threshold
from pcascope.components.tabs import TABS, tab_layout
from pcascope.components.widgets import (
    attributes,
    button,
    field,
    fold,
    help_mark,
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


def top_bar(prefix: str, *middle: Any) -> Component:
    brand = html.A(
        [html.Img(src=f"{prefix}assets/logo.svg", alt=""), "PCAscope"], href=prefix, className="brand"
    )
    theme = icon_button("circle-half", "Switch between light and dark", "switchTheme")
    return html.Header([brand, *middle, theme], className="top-bar")


def _slider(name: Threshold, thresholds: Thresholds) -> Component:
    stops, label = STOPS[name], THRESHOLD_NAMES[name]
    slider = dcc.Slider(
        stops[0],
        stops[-1],
        round(stops[1] - stops[0], 3),
        id=name,
        value=getattr(thresholds, name),
        marks=None,
        updatemode="drag",
    )
    caption = html.Div([html.Span(label), help_mark(name)], className="caption")
    return html.Div(
        [caption, slider], className="field threshold", role="group", **attributes(aria_label=label)
    )


def _sidebar(thresholds: Thresholds, most_permutations: int) -> Component:
    settings = panel(
        "settings",
        field("Scaling", select("scale", SCALES), "scale"),
        fold(
            "Permutations and seed",
            field("Permutations", number("permutations", 19, most_permutations), "permutations"),
            field("Seed", number("seed", 0, 2**32 - 1), "seed"),
        ),
        className="settings",
    )
    keep = panel(
        "keep", field("Components kept", select("keep"), "keep"), html.P(id="keep-note", className="note")
    )
    sliders = html.Div([_slider(name, thresholds) for name in THRESHOLD_NAMES], className="thresholds")
    return html.Aside([sliders, keep, settings], className="sidebar", **attributes(aria_label="Settings"))


def _verdict() -> Component:
    status = html.Div(
        [
            html.Span(),
            html.Progress(max="1", **attributes(aria_label="Progress")),
            button("Cancel", "setStopped", True, look="link cancel"),
            button("Resume", "setStopped", False, look="link resume"),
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
) -> Component:
    about = [html.H1(name, title=name), panel("shape", html.Span(id="shape-text"))]
    if expiry:
        about.append(html.Span(f"Deleted on {expiry}", className="expiry"))
    bar = top_bar(
        prefix,
        html.Div(about, className="about"),
        button([icon("link-45deg"), "Share"], "share", id="share"),
        button([icon("box-arrow-down"), "Export"], "openExport", look="primary", id="export"),
    )
    choices = [{"value": tab, "label": tab.capitalize()} for tab in TABS]
    tab_bar = html.Nav(
        dbc.RadioItems(id="tab", options=choices, value=options.tab, name="tab"), className="tabs"
    )
    # The page arrives with its first tab, which saves a round trip before the first figure.
    first_tab = html.Div(tab_layout(options.tab), id="tab-body")
    in_address = [] if options.tab == Options().tab else [str(options.tab)]
    body = panel("tab", first_tab, className="tab-frame", filled_for={"tab": in_address})
    main = html.Main([_verdict(), tab_bar, body])
    workspace = html.Div([_sidebar(options, most_permutations), main], className="workspace")
    return html.Div([bar, workspace, export_dialog(), figure_dialog()], className="analysis")
