"""Scores and variables by group, against a number and in time; what differs; and a removal's effect."""

from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.groups.differences import Differences
from pcascope.components.figures.marks import line_trace, name_axis
from pcascope.components.figures.palette import Group, Palette
from pcascope.components.figures.points import PointSet, legend_of, point_traces
from pcascope.components.figures.text import short
from pcascope.components.figures.theme import ACCENT, AXIS, NOISE
from pcascope.components.figures.variables import named_bars
from pcascope.components.live import Live
from pcascope.components.slots import Figure, Spec

_FILLED = 0.8  # of the room between two ticks
_PANEL_HEIGHT = 110


def boxes(title: str, rows: PointSet, values: Matrix, names: Sequence[str], y_title: str) -> Figure:
    """For each column of the values, a box with its points for each group. One column's ticks name them."""
    palette = rows.colour
    assert isinstance(palette, Palette)
    count, codes, alone = len(palette.groups), palette.column.codes, len(names) == 1
    width = 1 if alone else _FILLED / count
    offsets = np.zeros(len(palette.column.levels) + 1)
    offsets[[group.code for group in palette.groups]] = (
        np.arange(count) - (0 if alone else (count - 1) / 2)
    ) * width
    scattered = offsets[codes] + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes)) * width
    data = [
        _box(group, values[codes == group.code], np.arange(len(names)) + offsets[group.code], 0.75 * width)
        for group in palette.groups
    ]
    for at, column in enumerate(values.T):
        data += point_traces(rows, np.column_stack([at + scattered, column]), legend=not (at or alone))
    for trace in data[count:]:
        trace["marker"]["size"] = min(trace["marker"]["size"], 7 if len(rows.drawn) <= 100 else 4)
    layout = {
        "xaxis": name_axis([group.label for group in palette.groups] if alone else names),
        "yaxis": {"title": {"text": y_title}, "zeroline": False},
        "legend": legend_of(rows),
        "showlegend": not alone,
    }
    return Figure(title, data, layout)


def _box(group: Group, values: Matrix, places: Vector, width: float) -> Spec:
    """Tukey's: the whiskers end at the last values within 1.5 box lengths."""
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
    reach = 1.5 * (upper - lower)
    return {
        "type": "box",
        "x": places,
        "q1": lower,
        "median": median,
        "q3": upper,
        "lowerfence": np.where(values >= lower - reach, values, lower).min(axis=0),
        "upperfence": np.where(values <= upper + reach, values, upper).max(axis=0),
        "width": width,
        "line": {"color": group.colour, "width": 1.2},
        "fillcolor": f"{group.colour}18",
        "hoverinfo": "skip",
        "showlegend": False,
        "zorder": 1,  # many points would hide it
        **group.legend_entry(),
    }


def against(
    title: str,
    rows: PointSet,
    x: Vector,
    x_axis: Spec,
    values: Matrix,
    names: Sequence[str],
    joined: Design | None = None,
) -> Figure:
    """A panel for each column of the values, with each series of the design as a line."""
    data: list[Spec] = []
    layout: Spec = {"xaxis": {**x_axis, "anchor": f"y{len(names)}".replace("y1", "y"), "zeroline": False}}
    for at, (column, name) in enumerate(zip(values.T, names, strict=True)):
        number, points = str(at + 1) if at else "", np.column_stack([x, column])
        top = 1 - at / len(names)
        domain = [max(top - 1 / len(names), 0), top - 0.04 * bool(at)]
        layout[f"yaxis{number}"] = {"title": {"text": short(name, 18)}, "domain": domain, "zeroline": False}
        if joined:
            data.append(_lines(points, joined, rows.drawn, rows.trace_type) | {"yaxis": f"y{number}"})
        for trace in point_traces(rows, points, legend=not at, yaxis=f"y{number}"):
            if "size" in trace["marker"]:
                trace["marker"]["size"] = min(trace["marker"]["size"], 5)
            data.append(trace)
    height = max(300, 80 + _PANEL_HEIGHT * len(names))
    return Figure(title, data, {**layout, "legend": legend_of(rows)}, height=height)


def _lines(points: Matrix, design: Design, drawn: Indices, trace_type: str) -> Spec:
    order = design.order[np.isin(design.order, drawn)]
    path = np.insert(points[order], np.flatnonzero(np.diff(design.units[order])) + 1, np.nan, axis=0)
    return line_trace(path[:, 0], path[:, 1], AXIS, 1) | {"type": trace_type}


def difference_bars(
    found: Differences, top: Indices, names: Sequence[str], x_title: str, effects: Vector, live: Live
) -> Figure:
    """`names` and `effects` are those of the top variables. A click shows one on its own."""
    q_values = found.q_values[top]
    colours = live.by("alpha", lambda alpha: [ACCENT if q <= alpha else NOISE for q in q_values])
    bars = named_bars(names, effects, colours, customdata=np.arange(len(top)))
    margin = {"tickvals": list(range(len(top))), "ticktext": [f"q = {q:.2g}" for q in q_values]}
    layout = {
        "xaxis": {"title": {"text": x_title}, "fixedrange": True},
        "yaxis": name_axis(names, downwards=True, most=24),
        "yaxis2": name_axis(names, downwards=True, overlaying="y", side="right", automargin=True) | margin,
    }
    # Plotly draws an axis only if a trace uses it.
    anchor = {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2", "showlegend": False}
    links = [{"variable_shown": name} for name in names]
    return Figure("Variables that differ most", [bars, anchor], layout, on_click=links)


def before_and_after(rows: PointSet, planes: Sequence[Matrix], titles: Sequence[Sequence[str]]) -> Figure:
    """The first two components without the removal, and with it."""
    data: list[Spec] = []
    layout: Spec = {"legend": legend_of(rows)}
    sides = (("", "Before", [0, 0.43]), ("2", "After", [0.57, 1]))
    for (number, word, domain), points, (across, up) in zip(sides, planes, titles, strict=True):
        data += point_traces(rows, points, legend=not number, xaxis=f"x{number}", yaxis=f"y{number}")
        layout[f"xaxis{number}"] = {
            "title": {"text": f"{word}: {across}"},
            "domain": domain,
            "anchor": f"y{number}",
        }
        layout[f"yaxis{number}"] = {"title": {"text": up}, "anchor": f"x{number}"}
    return Figure("Before and after the removal", data, layout, height=290)
