"""The pieces that every layout is made of.

An input's id is the name of its option, or add-OPTION if it adds to a list. Buttons and all other inputs
say what they do in a data attribute, which assets/page/actions.js carries out.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import Notice, Remedy
from pcascope.components.deferred import DeferredDropdown, DeferredGrid
from pcascope.components.glossary import HELP


def attributes(**values: object) -> dict[str, Any]:
    """Hyphenated attributes: aria_label becomes aria-label."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def content(*parts: object) -> Any:
    """Children that may be looked up in the browser, which Dash's own types know nothing of."""
    return parts[0] if len(parts) == 1 else list(parts)


def icon(name: str) -> Component:
    return html.I(className=f"bi bi-{name}", **attributes(aria_hidden="true"))


def button(
    children: Any, action: str, argument: object = None, *, look: str = "plain", **more: Any
) -> Component:
    data = attributes(data_action=action, data_argument=json.dumps(argument), **more)
    return html.Button(children, className=f"button {look}", type="button", **data)


def icon_button(name: str, label: str, action: str, argument: object = None) -> Component:
    return button(icon(name), action, argument, look="bare", title=label, aria_label=label)


def chip(text: str, edit: Mapping[str, object], **more: Any) -> Component:
    """A choice that is in effect. A click takes it back, by this edit."""
    return button([text, icon("x-lg")], "edit", edit, look="chip", **more)


def item_chip(text: str, option: str, item: str, **more: Any) -> Component:
    """The same for an item of a list option."""
    return chip(text, {"remove": {option: [item]}}, **more)


def _popover(term: str, trigger: str) -> Any:
    return dbc.Popover(HELP[term], target=f"help-{term}", trigger=trigger, body=True, placement="auto")


def help_mark(term: str) -> Component:
    mark = html.Button(icon("question-circle"), id=f"help-{term}", **attributes(aria_label="Explain"))
    return html.Span([mark, _popover(term, "hover focus")], className="help")


def explained(label: Component, term: str) -> Component:
    """A caption that explains itself under the pointer, with no mark of its own."""
    caption = html.Span(label, id=f"help-{term}", className="explained")
    return html.Div([caption, _popover(term, "hover")], className="caption")


def hint(text: str) -> Component:
    """An invitation to click, which the report leaves out."""
    return html.Span(text, className="hint")


def field(label: str, control: Any, term: str | None = None) -> Component:
    caption = [html.Label(label, htmlFor=control.id), *([help_mark(term)] if term else [])]
    return html.Div([html.Div(caption, className="caption"), control], className="field")


def select(option: str, choices: Mapping[str, str] | None = None) -> Any:
    options = [{"value": value, "label": label} for value, label in (choices or {}).items()]
    return dbc.Select(id=option, options=options, size="sm")


def picker(option: str, placeholder: str = "None", *, clearable: bool = True, multi: bool = False) -> Any:
    """A searchable choice among the table's own names. With `multi`, of the items of a list option."""
    return DeferredDropdown(
        [], id=option, placeholder=placeholder, clearable=clearable, multi=multi, maxHeight=320
    )


def number(option: str, low: float, high: float | None = None, placeholder: str = "", step: float = 1) -> Any:
    return dbc.Input(
        id=option,
        type="number",
        min=low,
        max=high,
        step=step,
        placeholder=placeholder,
        debounce=500,
        size="sm",
    )


def text_input(option: str, placeholder: str = "") -> Any:
    return dbc.Input(id=option, placeholder=placeholder, debounce=True, size="sm", autocomplete="off")


def switch(option: str, label: str) -> Any:
    return dbc.Switch(id=option, label=label)


def acting(
    label: str, control: Any, action: str, argument: object = None, *, bare: bool = False
) -> Component:
    """An input or a select that needs no id. Its change calls the action with the argument and its value.

    A `bare` one shows its label to screen readers only.
    """
    caption = html.Span(label, className="visually-hidden" if bare else "caption")
    data = attributes(data_on_change=action, data_argument=json.dumps(argument))
    return html.Label([caption, control], className="field", **data)


def member(label: str, option: str, item: str | int, checked: bool) -> Component:
    """A switch for whether a list option holds this item."""
    data = attributes(data_on_change="setMember", data_argument=json.dumps({"option": option, "item": item}))
    toggle = dbc.Switch(id=f"{option}-holds-{item}", label=label, value=checked)  # its label needs an id
    return html.Div(toggle, className="field", **data)


def fold(title: str, *children: Any, cards: bool = False) -> Component:
    """Controls or text that open on request, or with `cards` whole cards in a tab's grid.

    The panels inside are not asked for until then.
    """
    inside = html.Div(list(children), className="folded cards" if cards else "folded")
    look = "fold full" if cards else "fold"
    return html.Details([html.Summary(title), inside], className=look, **attributes(data_fold=title))


def menu(title: Any, *controls: Any, name: str) -> Component:
    """A button that opens further controls over the page."""
    summary = html.Summary(title, className="button plain")
    return html.Details([summary, html.Div(list(controls), className="menu")], id=name, className="pop-over")


def dialog(name: str, title: str, body: Component, size: str = "lg") -> Any:
    whole, heading = f"{name}-dialog", f"{name}-dialog-title"
    header = dbc.ModalHeader(dbc.ModalTitle(title, id=heading, tag="h2"))
    return dbc.Modal([header, dbc.ModalBody(body)], id=whole, size=size, fade=False, labelledby=heading)


def toolbar(*children: Any) -> Component:
    return html.Div(list(children), className="toolbar")


def figure(slot: str) -> Component:
    save = icon_button("download", "Download this figure", "saveFigure", slot)
    return html.Div([html.Div(id=slot, className="figure", role="figure"), save], className="figure-frame")


def grid(slot: str, **options: object) -> Any:
    return DeferredGrid(
        id=slot,
        className="grid",
        style={"height": None},
        defaultColDef={"minWidth": 84, "flex": 1, "cellDataType": False},
        dashGridOptions={
            "rowHeight": 30,
            "headerHeight": 32,
            "enableCellTextSelection": True,
            "animateRows": False,
            "rowBuffer": 4,
            **options,
        },
    )


def panel(
    name: str,
    *children: Any,
    className: str = "",  # noqa: N803
    announces: bool = False,
) -> Component:
    """The element that the panel of this name fills, dims while it waits, and reports its failure in.

    A failure that one panel `announces` is not repeated by the others.
    """
    declared = attributes(data_panel=name)
    if announces:
        declared |= attributes(data_announces="true")
    problem = html.Div(id=f"{name}-problem", className="problem")
    return html.Div([*children, problem], className=className, **declared)


def card(
    name: str, title: str, *body: Any, term: str | None = None, tools: Sequence[Any] = (), size: str = "half"
) -> Component:
    heading = html.Div([html.H2(title), *([help_mark(term)] if term else [])], className="title")
    head = html.Div([heading, *([toolbar(*tools)] if tools else [])], className="head")
    return panel(name, head, html.Div(list(body), className="body"), className=f"sheet {size}")


def optional(sheet: Any, *, hidden: bool = True) -> Component:
    """A card that its panel shows or hides, as NAME-card."""
    sheet.id, sheet.hidden = f"{getattr(sheet, 'data-panel')}-card", hidden
    return cast(Component, sheet)


def file_button(label: str, option: str) -> Component:
    return button([icon("upload"), label], "attach", option)


def export_button(label: str, file: str, look: str = "plain") -> Component:
    return button([icon("download"), label], "download", f"export/{file}", look=look)


def remedy_button(remedy: Remedy, look: str = "link") -> Component:
    return button(remedy.label, "edit", {"options": remedy.options, "roles": remedy.roles}, look=look)


def notice_list(notices: Iterable[Notice]) -> list[Component]:
    marks = {"info": "info-circle", "warning": "exclamation-triangle-fill"}
    return [
        html.P(
            [icon(marks[notice.level]), html.Span([notice.text, " ", *map(remedy_button, notice.remedies)])],
            className=f"notice {notice.level}",
        )
        for notice in notices
    ]


def failure(problem: Notice) -> Component:
    return html.Div(
        [html.P(problem.text), toolbar(*(remedy_button(one, "plain") for one in problem.remedies))]
    )


def cancelled(doing: str) -> Component:
    resume = button("Resume", "resume", look="link inline")
    return html.P([f"This needs a step that you cancelled: {doing.lower()}. ", resume])


def aligned(values: Sequence[float], digits: int, sign: str = "") -> list[str]:
    """With the same decimals: enough to give the largest value these significant digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0) or 1
    decimals = max(0, digits - 1 - math.floor(math.log10(largest)))
    style = f",.{decimals}f" if 1e-4 <= largest < 1e12 else f".{digits - 1}e"
    return [f"{value:{sign}z{style}}" for value in values]


def rounded(value: float, digits: int) -> str:
    return aligned([value], digits)[0]


def table(head: Sequence[Any], rows: Iterable[Sequence[Any]], look: str = "") -> Component:
    header = html.Thead(html.Tr([html.Th(cell, scope="col") for cell in head]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    return html.Div(html.Table([header, body], className=f"facts {look}"), className="scroll", tabIndex=0)
