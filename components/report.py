"""A layout and what its panels put into it, as plain HTML: the page without its controls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.inference import Thresholds
from pcascope.components.live import Column, Lookup, Significant
from pcascope.components.slots import Control, Figure, Grid
from pcascope.components.widgets import table
from pcascope.components.wire import Packer

GRID_ROWS = 35
_GRID_COLUMNS = 11
_CONTROLS = {"toolbar", "field", "help", "hint", "bi"}
_KEPT_WHEN_EMPTY = {"td", "th"}
_ATTRIBUTES = {"className": "class", "scope": "scope", "colSpan": "colspan", "open": "open"}


@dataclass
class Printer:
    """Collects the figures, which a script draws into the elements that stand for them."""

    thresholds: Thresholds
    packer: Packer = field(default_factory=Packer)
    figures: dict[str, object] = field(default_factory=dict)

    def html(self, node: object, slots: Mapping[str, object]) -> str:
        match node:
            case None | Control():
                return ""
            case Lookup():
                return self.html(node.current, slots)
            case list() | tuple():
                return "".join(self.html(child, slots) for child in node)
            case Grid():
                return self.html(self._leading_rows(node), slots)
            case Component():
                return self._element(node, slots)
        return escape(str(node))

    def _element(self, node: Any, slots: Mapping[str, object]) -> str:
        name = getattr(node, "id", "")
        content = slots.get(name, getattr(node, "children", None))
        if isinstance(content, Figure):
            self.figures[name] = self.packer.slot(content)
            return f'<div id="{escape(name)}" class="figure" role="figure"></div>'
        if isinstance(content, Grid):
            return self.html(content, slots)
        is_control = isinstance(node, html.Button) or _CONTROLS & set(getattr(node, "className", "").split())
        if is_control or node._namespace != html.Div._namespace:
            return ""
        tag, inner = type(node).__name__.lower(), self.html(content, slots)
        if not inner and tag not in _KEPT_WHEN_EMPTY:
            return ""
        given = ((attribute, getattr(node, prop, None)) for prop, attribute in _ATTRIBUTES.items())
        attributes = "".join(f' {attribute}="{escape(str(value))}"' for attribute, value in given if value)
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _leading_rows(self, grid: Grid) -> list[Component]:
        data = {name: self._values(column) for name, column in grid.rows.columns.items()}
        columns = grid.columns
        if len(columns) > _GRID_COLUMNS:  # the last ones sum the others up
            columns = [*columns[: _GRID_COLUMNS - 4], *columns[-4:]]
        rows = np.arange(len(data[columns[0].field]))
        if by := grid.rows.by:
            keys, limit = np.asarray(data[grid.rows.key]), getattr(self.thresholds, by)
            rows = rows[keys <= limit if by == "alpha" else keys >= limit]
        cells = [
            [cell(data[column.field][row], column.number_format) for column in columns]
            for row in rows[:GRID_ROWS].tolist()
        ]
        cut = [
            f"{shown} of {whole:,} {what}"
            for shown, whole, what in (
                (GRID_ROWS, len(rows), "rows"),
                (_GRID_COLUMNS, len(grid.columns), "columns"),
            )
            if whole > shown
        ]
        note = f"Shown here: {' and '.join(cut)}. The CSV files have them all." if cut else None
        return [table([column.title for column in columns], cells, "numbers"), html.P(note, className="note")]

    def _values(self, column: Column | Significant) -> Column:
        if isinstance(column, Significant):
            return np.where(column.p_values <= self.thresholds.alpha, "yes", "")
        return column


def cell(value: object, number_format: str | None) -> str:
    """d3's ~ drops trailing zeros, which Python's g does anyway."""
    return "" if value is None or value != value else format(value, (number_format or "").replace("~", ""))
