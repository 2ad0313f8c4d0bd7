"""The card that describes the selected rows."""

from collections.abc import Iterable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import counted
from pcascope.components.widgets import button, icon, icon_button, table, toolbar

MOST_LISTED = 200


def _card(title: str, actions: Sequence[Component | None], *body: Any) -> Component:
    close = icon_button("x-lg", "Clear the selection", "change", {"selected": None})
    head = html.Div([html.H2(title), toolbar(*actions, close)], className="head")
    return html.Div([head, *body], className="sheet")


def _exclude() -> Component:
    return button([icon("eye-slash"), "Exclude and refit"], "edit", {"selection": "exclude"})


def label_button(numbers: Sequence[int], labelled: bool) -> Component:
    edit = {"remove" if labelled else "add": {"named_rows": numbers}}
    return button([icon("tag"), "Unlabel" if labelled else "Label"], "edit", edit)


def excluded_card(count: int, latest: int) -> Component:
    label = "Undo" if latest == count else f"Undo the last {latest:,}"
    undo = button([icon("arrow-counterclockwise"), label], "edit", {"selection": "restore"})
    card = _card(f"Refitted without {counted(count, 'row')}", [undo])
    return html.Div(card, className="brief")


def row_card(
    label: str,
    titles: Sequence[str],
    drivers: Iterable[Sequence[str]],
    cells: Iterable[Sequence[str]],
    labelling: Component | None,
) -> Component:
    return _card(
        label,
        [labelling, _exclude()],
        html.H3("The variables that put it there"),
        table(["Variable", "Value", *titles], drivers, "numbers"),
        html.H3("Its row"),
        table(["Column", "Value"], cells, "numbers"),
    )


def rows_card(
    count: int, labels: Sequence[str], effects: Iterable[tuple[str, float]], labelling: Component | None
) -> Component:
    rows = [(name, f"{abs(effect):.2f} SD {'higher' if effect > 0 else 'lower'}") for name, effect in effects]
    rest = f" and {count - len(labels):,} more" if count > len(labels) else ""
    return _card(
        f"{count:,} rows selected",
        [labelling, _exclude()],
        html.H3("What sets them apart"),
        table(["Variable", "Against the other rows"], rows, "numbers"),
        html.H3("The rows"),
        html.P(", ".join(labels) + rest, className="details"),
    )
