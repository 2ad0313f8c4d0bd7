"""What a panel can put into an element of the page. Anything else becomes the element's children."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pcascope.components.live import Lookup, Rows

Spec = dict[str, Any]


@dataclass(frozen=True)
class Picked:
    """Those of the records whose positions a threshold looks up, in that order."""

    rows: Rows
    positions: Lookup


@dataclass(frozen=True)
class Figure:
    """A Plotly figure, as plain dicts: graph objects take forty times as long to build."""

    title: str
    data: Sequence[Spec | Lookup]
    layout: Spec = field(default_factory=dict)
    # Drawn by the browser, which alone knows how many names fit. Columns: id, x, y, text and style.
    arrows: Sequence[Rows | Picked] = ()
    labels: Sequence[Rows] = ()
    # What a click on a point changes: the option that takes its customdata, or changes by customdata.
    on_click: str | Sequence[Mapping[str, object]] | None = None
    linked_zoom: bool = False  # the zoom is part of the link
    height: int | None = None  # in pixels, where the content decides it
    choices: Spec = field(default_factory=dict)  # what the user can restyle in it; see figures/styling.py


@dataclass(frozen=True)
class GridColumn:
    field: str
    title: str
    number_format: str | None = None  # understood by both d3 and Python: ".3f"
    extra: Spec | None = None  # further AG Grid column properties


def width_for(texts: Iterable[str], least: int) -> int:
    """Of a grid's column that shows these, in pixels."""
    return min(max(round(8.6 * max(map(len, texts))) + 20, least), 240)


@dataclass(frozen=True)
class Grid:
    columns: Sequence[GridColumn]
    rows: Rows


@dataclass(frozen=True)
class Control:
    """The value of an input and, where the table decides them, its choices as value: label."""

    value: object
    choices: Mapping[str, str] | None = None
    searched: bool = False  # the choices may be thousands, which a picker lists only as they are typed


def choice(value: object, names: Iterable[str], *, searched: bool = False) -> Control:
    """Among names that are their own labels."""
    return Control(value, {name: name for name in names}, searched)


@dataclass(frozen=True)
class Shown:
    """Whether an element is visible."""

    visible: bool
