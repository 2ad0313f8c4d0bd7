"""Connects inputs to the address, in the browser."""

from dash import ClientsideFunction, Dash, Input, Output, State

from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.options.inference import Thresholds


def register(app: Dash) -> None:
    def on(script: str | ClientsideFunction, *dependencies: Input | State | Output) -> None:
        app.clientside_callback(script, *dependencies, prevent_initial_call=True)  # type: ignore[no-untyped-call]

    def bind(handler: str, name: str, prop: str = "value") -> None:
        on(ClientsideFunction("controls", handler), Input(name, prop))

    for name, default in Options():
        if name in FILE_OPTIONS or name in Thresholds.model_fields:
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
