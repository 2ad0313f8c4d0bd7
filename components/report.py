"""A layout and what its panels put into it, as plain HTML: the page without its controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.inference import Thresholds
from pcascope.components.live import Column, Lookup, Significant
from pcascope.components.slots import Control, Figure, Grid, Shown
from pcascope.components.widgets import table
from pcascope.components.wire import Packer

GRID_ROWS = 35
_CONTROLS = {"toolbar", "field", "help", "hint", "bi", "chips", "visually-hidden"}
_KEPT_WHEN_EMPTY = {"td", "th"}
_ATTRIBUTES = {"className": "class", "scope": "scope", "colSpan": "colspan", "open": "open"}


@dataclass
class Printer:
    """Collects the figures, which a script draws into the elements that stand for them."""

    thresholds: Thresholds
    fill: Callable[[str], Mapping[str, object] | None]  # the slots of a panel, or None to leave it out
    slots: dict[str, object] = field(default_factory=dict)
    packer: Packer = field(default_factory=Packer)
    figures: dict[str, object] = field(default_factory=dict)

    def html(self, node: object) -> str:
        match node:
            case None | Control():
                return ""
            case Lookup():
                return self.html(node.current)
            case list() | tuple():
                return "".join(map(self.html, node))
            case Grid():
                return self.html(self._leading_rows(node))
            case Component():
                return self._element(node) if self._is_shown(node) else ""
        return escape(str(node))

    def _is_shown(self, node: Any) -> bool:
        """Fills a panel when it is reached, so that nothing is computed for a hidden one."""
        if name := getattr(node, "data-panel", None):
            if (slots := self.fill(name)) is None:
                return False
            self.slots |= slots
        slot = self.slots.get(getattr(node, "id", ""))
        return slot.visible if isinstance(slot, Shown) else not getattr(node, "hidden", False)

    def _element(self, node: Any) -> str:
        name, looks = getattr(node, "id", ""), set(getattr(node, "className", "").split())
        content = self.slots.get(name)
        if content is None or isinstance(content, Shown):
            content = getattr(node, "children", None)
        if isinstance(content, Figure):
            self.figures[name] = self.packer.slot(content)
            return f'<div id="{escape(name)}" class="figure" role="figure"></div>'
        if isinstance(content, Grid):
            return self.html(content)
        if "fold" in looks:  # paper has nothing to unfold
            return self.html(node.children[1:])
        tag = type(node).__name__.lower()
        is_control = tag == "button" or _CONTROLS & looks or node._namespace != html.Div._namespace
        if is_control:
            return ""
        inner = self.html(content)
        is_bare_heading = "sheet" in looks and inner.endswith("</h2></div></div>")
        if (not inner.strip() or is_bare_heading) and tag not in _KEPT_WHEN_EMPTY:
            return ""
        given = ((attribute, getattr(node, prop, None)) for prop, attribute in _ATTRIBUTES.items())
        attributes = "".join(f' {attribute}="{escape(str(value))}"' for attribute, value in given if value)
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _leading_rows(self, grid: Grid) -> list[Component]:
        """With every column: report.js continues a table that is too wide below itself."""
        data = {name: self._values(column) for name, column in grid.rows.columns.items()}
        rows = np.arange(len(data[grid.columns[0].field]))
        if by := grid.rows.by:
            keys, limit = np.asarray(data[grid.rows.key]), getattr(self.thresholds, by)
            rows = rows[keys <= limit if by == "alpha" else keys >= limit]
        if not len(rows):
            return []
        cells = [
            [cell(data[column.field][row], column.number_format) for column in grid.columns]
            for row in rows[:GRID_ROWS].tolist()
        ]
        note = f"The first {GRID_ROWS} of {len(rows):,} rows." if len(rows) > GRID_ROWS else None
        titles = [column.title for column in grid.columns]
        return [table(titles, cells, "numbers"), html.P(note, className="note")]

    def _values(self, column: Column | Significant) -> Column:
        if isinstance(column, Significant):
            return np.where(column.p_values <= self.thresholds.alpha, "yes", "")
        return column


def cell(value: object, number_format: str | None) -> str:
    """d3's ~ drops trailing zeros, which Python's g does anyway."""
    return "" if value is None or value != value else format(value, (number_format or "").replace("~", ""))
