"""Observations as points: their colours, symbols, labels and outlines."""

from dataclasses import dataclass, field

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.observations.grouping import Categorical, Numeric
from pcascope.analysis.observations.outlines import OutlineKind, outline
from pcascope.components.figures.palette import Group, Palette, group_colour
from pcascope.components.figures.text import Name, Names, literal, literals, short
from pcascope.components.figures.theme import ACCENT, GROUP_COLOURS, MUTED, PAPER
from pcascope.components.live import Column, Ink, Rows
from pcascope.components.slots import Spec

MOST_VECTOR_POINTS = 5_000
_MOST_FILLED_OUTLINES = 6
_DATES_ON_BAR = 5


@dataclass(frozen=True)
class Dates(Numeric):
    """Values are seconds since the first date."""

    written: Categorical  # as the file has them


@dataclass(frozen=True)
class PointSet:
    """The rows that a scatter plot draws. Colours and symbols cover all rows; the rest only those drawn."""

    drawn: Indices
    numbers: Indices  # in the table, from 1
    labels: list[str] | None  # None where the rows only have numbers
    colour: Palette | Numeric | None = None
    symbol: Palette | None = None
    named: Indices = field(default_factory=lambda: np.arange(0))  # those whose labels the user asked for

    @property
    def trace_type(self) -> str:
        return "scatter" if len(self.drawn) <= MOST_VECTOR_POINTS else "scattergl"

    @property
    def legend_groups(self) -> tuple[Group, ...]:
        """The colouring's groups, if a legend can hold them."""
        return self.colour.groups if isinstance(self.colour, Palette) and self.colour.fits_legend else ()

    def hidden(self, rows: Indices) -> Mask:
        """Which of these, among all rows, are in a group that was hidden through the legend."""
        if not isinstance(self.colour, Palette):
            return np.zeros(len(rows), dtype=bool)
        return np.isin(self.colour.column.codes[rows], [g.code for g in self.legend_groups if g.hidden])

    def name(self, position: int) -> str:
        return self.labels[position] if self.labels else f"Row {self.numbers[position]}"


def _marker(count: int) -> Spec:
    if count <= 1_500:
        return {"size": 9 if count <= 100 else 6.5, "opacity": 0.85, "line": {"width": 0.5, "color": PAPER}}
    return {"size": 4, "opacity": 0.6} if count <= 20_000 else {"size": 2.5, "opacity": 0.4}


def point_traces(rows: PointSet, points: Matrix, *, legend: bool = True, **more: object) -> list[Spec]:
    """`points` holds two or three coordinates of every row."""
    in_space = points.shape[1] == 3
    marker: Spec = _marker(len(rows.drawn)) | {"color": ACCENT}
    if in_space:
        marker |= {"size": marker["size"] / 2, "line": {"width": 0}}
    trace: Spec = {
        "type": "scatter3d" if in_space else rows.trace_type,
        "mode": "markers",
        "customdata": rows.numbers,
        "marker": marker,
        "showlegend": False,
        "hovertemplate": "<b>%{text}</b>" if rows.labels else "<b>Row %{customdata}</b>",
        **dict(zip("xyz", points[rows.drawn].T, strict=False)),
        **({"text": literals(rows.labels)} if rows.labels else {}),
        **more,
    }
    if isinstance(rows.colour, Numeric):
        _colour_by_value(trace, rows.colour, rows.drawn, legend)
    elif rows.colour and rows.colour.fits_legend:
        _colour_by_group(trace, rows, rows.colour, legend)
    elif rows.colour:
        _share_colours(trace, rows.colour, rows.drawn)
    if rows.symbol:
        marker["symbol"] = [
            rows.symbol[code].symbol for code in rows.symbol.column.codes[rows.drawn].tolist()
        ]
    if len(rows.named) and not in_space and "xaxis" not in more:
        trace["named_rows"] = Rows(point_labels(rows, points, rows.named, "text"))
    trace["hovertemplate"] += "<extra></extra>"
    return [trace, *(_legend_keys(rows, trace["type"]) if legend else [])]


def _colour_by_value(trace: Spec, column: Numeric, drawn: Indices, legend: bool) -> None:
    bar = {"title": {"text": short(column.name), "side": "right"}, "thickness": 10, "outlinewidth": 0}
    marker = trace["marker"]
    marker |= {"color": column.values[drawn], "colorscale": "Viridis", "showscale": legend, "colorbar": bar}
    if "line" in marker:  # either end of the scale fades into one theme's paper
        marker["line"] |= {"color": MUTED}
    value = "marker.color:.5~g"
    if isinstance(column, Dates):
        texts, codes = literals([*column.written.levels, ""]), column.written.codes
        steps = np.linspace(np.nanmin(column.values), np.nanmax(column.values), _DATES_ON_BAR)
        ticked = list(dict.fromkeys(np.nanargmin(np.abs(column.values - step)) for step in steps))
        bar |= {"tickvals": column.values[ticked], "ticktext": [texts[code] for code in codes[ticked]]}
        trace["hovertext"], value = [texts[code] for code in codes[drawn].tolist()], "hovertext"
    trace["hovertemplate"] += f"<br>{literal(column.name)}: %{{{value}}}"


def _colour_by_group(trace: Spec, rows: PointSet, colours: Palette, legend: bool) -> None:
    """The browser makes a trace of each group, so that a new colouring does not send the points again."""
    place = np.zeros(len(colours.column.levels) + 1, dtype=np.intp)
    place[[group.code for group in colours.groups]] = np.arange(len(colours.groups))
    own = [
        {
            **group.legend_entry(),
            "meta": literal(group.name),
            "showlegend": legend and not rows.symbol,
            "marker": {"color": group.colour} | ({} if rows.symbol else {"symbol": group.symbol}),
        }
        for group in colours.groups
    ]
    trace["groups"] = {"codes": place[colours.column.codes[rows.drawn]], "traces": own}
    trace["hovertemplate"] += f"<br>{literal(colours.column.name)}: %{{meta}}"


def _share_colours(trace: Spec, colours: Palette, drawn: Indices) -> None:
    codes, count = colours.column.codes[drawn], len(GROUP_COLOURS)
    own = [{"marker": {"color": group_colour(code)}} for code in (*range(count), -1)]
    trace["groups"] = {"codes": np.where(codes < 0, count, codes % count), "traces": own}
    names = {group.code: literal(group.name) for group in colours.groups}
    trace["hovertext"] = [names[code] for code in codes.tolist()]
    trace["hovertemplate"] += f"<br>{literal(colours.column.name)}: %{{hovertext}}"


def _legend_keys(rows: PointSet, trace_type: str) -> list[Spec]:
    """Where colours and symbols mean different things, each has entries that are traces without points."""
    if not rows.symbol:
        return []
    nowhere = dict.fromkeys("xyz" if trace_type == "scatter3d" else "xy", (None,))
    keys = [{**group.legend_entry(), "marker": {"color": group.colour}} for group in rows.legend_groups]
    keys += [{"name": g.label, "marker": {"symbol": g.symbol, "color": MUTED}} for g in rows.symbol.groups]
    return [{"type": trace_type, "mode": "markers", **nowhere, **key} for key in keys]


def legend_of(rows: PointSet) -> Spec:
    named = [one.column.name for one in (rows.colour, rows.symbol) if isinstance(one, Palette)]
    return {"title": {"text": Names(dict.fromkeys(named)), "font": {"color": MUTED}}}


def point_labels(
    rows: PointSet, points: Matrix, chosen: Indices, style: str, **more: Vector
) -> dict[str, Column]:
    """`chosen` are positions among the rows drawn."""
    shown = ~rows.hidden(rows.drawn[chosen])
    chosen = chosen[shown]
    x, y = points[rows.drawn[chosen]].T
    return {
        "id": [f"row {number}" for number in rows.numbers[chosen].tolist()],
        "x": x,
        "y": y,
        "text": [Name(rows.name(at), is_column=False) for at in chosen],
        "style": [style] * len(x),
        **{name: values[shown] for name, values in more.items()},
    }


def rings(rows: PointSet, points: Matrix, chosen: Indices, name: str, colour: Ink) -> Spec:
    ringed = rows.drawn[chosen]
    x, y = points[ringed[~rows.hidden(ringed)]].T
    size = 13 if len(x) < 30 else 8
    marker = {"symbol": "circle-open", "size": size, "color": colour, "line": {"width": 1.5}}
    plain = {"type": rows.trace_type, "mode": "markers", "hoverinfo": "skip", "showlegend": False}
    return {**plain, "name": name, "x": x, "y": y, "marker": marker}


def group_outlines(rows: PointSet, points: Matrix, kind: OutlineKind) -> dict[Group, Matrix]:
    """Around all of a group's rows, drawn or not."""
    if not isinstance(rows.colour, Palette):
        return {}
    shown = [group for group in rows.legend_groups if group.code >= 0 and not group.hidden]
    paths = {group: outline(points[rows.colour.column.codes == group.code], kind) for group in shown}
    return {group: path for group, path in paths.items() if path is not None}


def outline_traces(rows: PointSet, paths: dict[Group, Matrix]) -> list[Spec]:
    return [
        {
            "type": rows.trace_type,  # SVG lines would lie beneath WebGL points
            "mode": "lines",
            "name": "outline",
            "x": path[:, 0],
            "y": path[:, 1],
            "line": {"color": group.colour, "width": 1.2},
            "fill": "toself" if len(paths) <= _MOST_FILLED_OUTLINES else "none",
            "fillcolor": "rgba({},{},{},0.07)".format(*bytes.fromhex(group.colour[1:])),
            "legendgroup": group.key,
            "showlegend": False,
            "hoverinfo": "skip",
        }
        for group, path in paths.items()
    ]
