"""Parts that several figures share: heat maps, threshold lines and axes of names."""

from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.components.figures.text import short
from pcascope.components.figures.theme import THRESHOLD, shade
from pcascope.components.live import Ink, Lookup
from pcascope.components.slots import Spec


def name_axis(names: Sequence[str], *, downwards: bool = False, most: int = 28, **more: object) -> Spec:
    """Names stand at 0, 1, ...: a category axis would merge equal names and parse numeric ones."""
    ends = [-0.5, max(len(names), 1) - 0.5]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [short(name, most) for name in names],
        "range": ends[::-1] if downwards else ends,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        **more,
    }


def heat_map(values: Matrix, hover: Sequence[str], *, signed: bool, top: float = 1, **more: object) -> Spec:
    """Cells drawn as bars, because Plotly's own heat map is a bitmap even in an SVG."""
    rows, columns = np.indices(values.shape).reshape(2, -1)
    size = 0.94 if len(values) <= 40 else 1
    return {
        "type": "bar",
        "x": columns,
        "base": rows - size / 2,
        "y": np.full(values.size, size, dtype=float),
        "width": 0.98 if values.shape[1] < len(values) else size,
        "marker": {"color": [shade(value / top, signed) for value in values.flat], "line": {"width": 0}},
        "hovertext": list(hover),
        "hoverinfo": "text",
        "meta": {"cells": values.ravel()},  # for the figure's data file
        "showlegend": False,
        **more,
    }


def written_map(shares: Matrix, hover: Sequence[str], texts: Sequence[object], **more: object) -> list[Spec]:
    """A heat map that is pale enough to write on, and a text in each cell."""
    y, x = np.indices(shares.shape).reshape(2, -1)
    written = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": texts, "hoverinfo": "skip"}
    return [heat_map(0.7 * shares, hover, signed=False, top=1, **more), written]


def colour_bar(*, signed: bool, top: float = 1) -> Spec:
    """The key to a heat map, as a trace without points."""
    ends = [-1, -1e-9, 0, 1] if signed else [0, 1]
    marker = {
        "color": [0],
        "cmin": top * ends[0],
        "cmax": top,
        "colorscale": [[(end - ends[0]) / (1 - ends[0]), shade(end, signed)] for end in ends],
        "colorbar": {"thickness": 8, "outlinewidth": 0, "len": 0.8, "tickfont": {"size": 10}},
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [None],
        "y": [None],
        "marker": marker,
        "showlegend": False,
    }


def line_trace(x: object, y: object, colour: object, width: float, **style: object) -> Spec:
    """Lines that neither the legend nor the pointer knows."""
    line = {"color": colour, "width": width, **style}
    unlisted = {"hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, **unlisted}


def with_gaps(lines: Matrix) -> Vector:
    """One coordinate of several lines, a row each, for a single trace."""
    return np.column_stack([lines, np.full(len(lines), np.nan)]).ravel()


def wavelength_axis(title: str = "Wavelength or wavenumber") -> Spec:
    return {"title": {"text": title}, "zeroline": False, "exponentformat": "none"}


def threshold_line(axis: str, at: float | Lookup, label: str | Lookup, side: str = "left") -> Spec:
    """A dashed line across the plot, at a value of the axis "x", "y" or "y2".

    `side` anchors the label of an upright line.
    """
    along, across = ("x", "y") if axis == "x" else ("y", "x")
    anchors = {"xanchor": side, "yanchor": "top"} if axis == "x" else {"xanchor": "right"}
    font = {"color": THRESHOLD, "size": 11, "shadow": Ink("glow")}
    return {
        "type": "line",
        f"{along}ref": axis,
        f"{along}0": at,
        f"{along}1": at,
        f"{across}ref": f"{across} domain",
        f"{across}0": 0,
        f"{across}1": 1,
        "line": {"color": THRESHOLD, "width": 1.5, "dash": "dash"},
        "label": {"text": label, "textposition": "end", "textangle": 0, "font": font, **anchors},
    }


def equal_units(x_axis: Spec, y_axis: Spec) -> Spec:
    """Margins are fixed: with tied axes they move the ticks, whose labels would move the margins again."""
    return {
        "xaxis": {**x_axis, "automargin": False},
        "yaxis": {**y_axis, "automargin": False, "scaleanchor": "x"},
        "margin": {"l": 64, "r": 28, "t": 34, "b": 46},
    }


def padded(*values: Matrix) -> list[float]:
    """An axis range that holds all these values."""
    low = min(float(part.min()) for part in values if part.size)
    high = max(float(part.max()) for part in values if part.size)
    margin = 0.06 * (high - low) or 1
    return [low - margin, high + margin]
