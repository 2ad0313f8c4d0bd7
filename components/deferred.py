"""Components with large scripts, which reach the browser as stand-ins (see assets/page/deferred.js)."""

import json
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash_ag_grid import AgGrid


def _stand_in(component: dict[str, Any], meanwhile: Any, look: str) -> Any:
    deferred: dict[str, Any] = {"data-deferred": json.dumps(component)}
    holder = html.Div(meanwhile, id=f"{component['props']['id']}-holder", className=look, **deferred)
    return holder.to_plotly_json()  # type: ignore[no-untyped-call]


class DeferredGrid(AgGrid):  # type: ignore[misc]
    """Mounted once it has rows and comes into sight."""

    def to_plotly_json(self) -> Any:
        return _stand_in(super().to_plotly_json(), None, "grid-holder")


class DeferredDropdown(dcc.Dropdown):
    """A plain select, until it is in sight and needs a search or several choices at once."""

    def to_plotly_json(self) -> Any:
        dropdown = super().to_plotly_json()  # type: ignore[no-untyped-call]
        props = dropdown["props"]
        select = dbc.Select(id=props["id"], options=[], placeholder=props["placeholder"], size="sm")
        return _stand_in(dropdown, select, "picker")
