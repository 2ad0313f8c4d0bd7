"""Connects inputs to the address, in the browser."""

from collections.abc import Iterator

from dash import Dash, Input, State

from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.options.inference import Thresholds


def _inputs() -> Iterator[Input]:
    for name, default in Options():
        if name in FILE_OPTIONS or name in Thresholds.model_fields:
            continue
        for control in (name, f"add-{name}") if isinstance(default, tuple) else (name,):
            yield Input(control, "value", allow_optional=True)
            yield Input(control, "search_value", allow_optional=True)


def register(app: Dash) -> None:
    def on(script: str, *dependencies: Input | State) -> None:
        app.clientside_callback(script, *dependencies, prevent_initial_call=True)  # type: ignore[no-untyped-call]

    # One callback for all, since Dash goes through every callback whenever a part of the page is mounted.
    on("pcascope.controls.reported", *_inputs())
    on("(text) => pcascope.dataTab.add('add-level', 'where', text)", Input("add-level", "value"))
    on("pcascope.dataTab.offerMerges", Input("merge-level", "value"), State("merge-level", "options"))
    on("pcascope.dataTab.search", Input("column-search", "value"))
