"""The empty frame of each tab, which its panels fill."""

from collections.abc import Callable

from dash import html
from dash.development.base_component import Component

from pcascope.components.tabs import components, data, groups, observations, overview, predict, variables
from pcascope.components.widgets import attributes

TABS: dict[str, Callable[[], list[Component]]] = {
    "overview": overview.layout,
    "data": data.layout,
    "components": components.layout,
    "variables": variables.layout,
    "groups": groups.layout,
    "observations": observations.layout,
    "predict": predict.layout,
}


def tab_layout(name: str) -> Component:
    return html.Div(TABS[name](), id=f"tab-{name}", className="cards", **attributes(data_tab=name))
