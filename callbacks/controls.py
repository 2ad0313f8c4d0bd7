"""Connects inputs to the address, in the browser."""

from dash import MATCH, ClientsideFunction, Dash, Input, Output, State

from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.pipeline.fitting import FIT

# After these the table has other rows or columns, so whatever names one is out of date.
_RESHAPING = ("sheet", "separator", "skip_rows", "header_rows", "observations", "layout")
_RESHAPING_FURTHER = (
    "annotation_rows",
    "annotation_columns",
    "pivot_rows",
    "pivot_columns",
    "pivot_values",
    "replicates",
)
_NAMING = (
    "include",
    "encode",
    "metadata",
    "exclude",
    "label",
    "target",
    "merge",
    "where",
    "drop_rows",
    "selected",
)
_MOVING_POINTS = ("x", "y", "flip_x", "flip_y", "biplot_scaling", "plot")


def resets() -> dict[str, list[str]]:
    """For each option, the others that lose their meaning when it changes."""
    found = {name: ["zoom"] for name in (*FIT.depends, *_MOVING_POINTS)}
    for name in (*_RESHAPING, *_RESHAPING_FURTHER):
        found[name] += _NAMING
    for name in _RESHAPING:
        found[name] += _RESHAPING_FURTHER
    return found


def register(app: Dash) -> None:
    def on(script: str | ClientsideFunction, *dependencies: Input | State | Output) -> None:
        app.clientside_callback(script, *dependencies, prevent_initial_call=True)  # type: ignore[no-untyped-call]

    def bind(handler: str, name: str, prop: str = "value") -> None:
        on(ClientsideFunction("controls", handler), Input(name, prop))

    for name, default in Options():
        if name in FILE_OPTIONS:
            continue
        bind("searched", name, "search_value")
        if isinstance(default, tuple):
            bind("listChanged", name)
            bind("added", f"add-{name}")
            bind("searched", f"add-{name}", "search_value")
        else:
            bind("changed", name)
    on("(text) => pcascope.dataTab.add('add-level', 'where', text)", Input("add-level", "value"))
    on("pcascope.dataTab.offerMerges", Input("merge-level", "value"), State("merge-level", "options"))
    on("pcascope.dataTab.search", Input("column-search", "value"))

    on("pcascope.panels.receive", Input({"kind": "reply", "panel": MATCH}, "data"))
    on("pcascope.edits.receive", Input("edited", "data"))
    titles = (Input(f"figure-{name}", "value") for name in ("size", "title", "x", "y"))
    on("pcascope.figureDialog.change", Input("figure-dialog", "is_open"), *titles)
