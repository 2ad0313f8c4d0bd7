"""Observations as points: their colours, symbols and outlines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.observations.grouping import Categorical, Grouping, Numeric
from pcascope.analysis.observations.outlines import OutlineKind, outline
from pcascope.components.figures.text import literal, literals, short
from pcascope.components.figures.theme import ACCENT, GROUP_COLOURS, MUTED, NOISE, PAPER, SYMBOLS
from pcascope.components.slots import Spec

MOST_VECTOR_POINTS = 5_000
_MOST_IN_LEGEND = 2 * len(GROUP_COLOURS)


@dataclass(frozen=True)
class Cloud:
    """Colours and symbols cover all rows; the rest only those that are drawn."""

    drawn: Indices
    numbers: Indices  # in the table, from 1
    labels: list[str] | None  # None where the rows only have numbers
    colour: Grouping | None = None
    symbol: Categorical | None = None

    @property
    def trace_type(self) -> str:
        return "scatter" if len(self.drawn) <= MOST_VECTOR_POINTS else "scattergl"

    @cached_property
    def named_groups(self) -> list[int]:
        """The codes of the colouring's groups, if a legend can hold them."""
        found = present(self.colour) if isinstance(self.colour, Categorical) else []
        return found if len(found) <= _MOST_IN_LEGEND else []

    def name(self, position: int) -> str:
        return self.labels[position] if self.labels else f"Row {self.numbers[position]}"


def group_colour(code: int) -> object:
    """By the level's place in the whole column, so that no filter changes it."""
    return NOISE if code < 0 else GROUP_COLOURS[code % len(GROUP_COLOURS)]


def present(groups: Categorical) -> list[int]:
    """The codes that occur, with the missing one last."""
    codes = np.flatnonzero(np.bincount(groups.codes + 1)) - 1
    return sorted(codes.tolist(), key=lambda code: code < 0)


def _level(groups: Categorical, code: int) -> str:
    return "(missing)" if code < 0 else groups.levels[code]


def _marker(count: int) -> Spec:
    if count <= 1_500:
        return {"size": 9 if count <= 100 else 6.5, "opacity": 0.85, "line": {"width": 0.5, "color": PAPER}}
    return {"size": 4, "opacity": 0.6} if count <= 20_000 else {"size": 2.5, "opacity": 0.4}


def _key(name: str, marker: Spec, trace_type: str, **more: object) -> Spec:
    """A trace that is only an entry of the legend."""
    nowhere = dict.fromkeys("xyz" if trace_type == "scatter3d" else "xy", (None,))
    return {"type": trace_type, "mode": "markers", "name": name, "marker": marker, **nowhere, **more}


def point_traces(cloud: Cloud, points: Matrix, *, legend: bool = True, **more: object) -> list[Spec]:
    """`points` holds two or three coordinates of every row."""
    trace_type = "scatter3d" if points.shape[1] == 3 else cloud.trace_type
    marker: Spec = _marker(len(cloud.drawn)) | {"color": ACCENT}
    if trace_type == "scatter3d":
        marker |= {"size": marker["size"] / 2, "line": {"width": 0}}
    hover = "<b>%{text}</b>" if cloud.labels else "<b>Row %{customdata}</b>"
    trace: Spec = {
        "type": trace_type,
        "mode": "markers",
        "customdata": cloud.numbers,
        "marker": marker,
        "showlegend": False,
        **dict(zip("xyz", points[cloud.drawn].T, strict=False)),
        **({"text": literals(cloud.labels)} if cloud.labels else {}),
        **more,
    }
    keys: list[Spec] = []
    match cloud.colour:
        case Numeric(name, values):
            bar = {"title": {"text": short(name), "side": "right"}, "thickness": 10, "outlinewidth": 0}
            marker |= {
                "color": values[cloud.drawn],
                "colorscale": "Viridis",
                "showscale": legend,
                "colorbar": bar,
            }
            if "line" in marker:  # either end of the scale fades into one theme's paper
                marker["line"] |= {"color": MUTED}
            hover += f"<br>{literal(name)}: %{{marker.color:.5~g}}"
        case Categorical(name, codes) as groups if found := cloud.named_groups:
            place = np.zeros(len(groups.levels) + 1, dtype=np.intp)
            place[found] = np.arange(len(found))
            own = [_group_trace(groups, code, legend and not cloud.symbol) for code in found]
            trace["groups"] = {"codes": place[codes[cloud.drawn]], "traces": own}
            hover += f"<br>{literal(name)}: %{{meta}}"
            if cloud.symbol:
                keys += [_key(g["name"], g["marker"], trace_type, legendgroup=g["legendgroup"]) for g in own]
        case Categorical(name, codes, levels):
            drawn = codes[cloud.drawn]
            own = [{"marker": {"color": colour}} for colour in (*GROUP_COLOURS, NOISE)]
            trace["groups"] = {
                "codes": np.where(drawn < 0, len(own) - 1, drawn % (len(own) - 1)),
                "traces": own,
            }
            names = [*literals(levels), "(missing)"]
            trace["hovertext"] = [names[code] for code in drawn]
            hover += f"<br>{literal(name)}: %{{hovertext}}"
    if symbols := cloud.symbol:
        shapes = {code: SYMBOLS[at % len(SYMBOLS)] for at, code in enumerate(present(symbols))}
        marker["symbol"] = [shapes[code] for code in symbols.codes[cloud.drawn].tolist()]
        for code, shape in list(shapes.items())[: len(SYMBOLS)]:
            keys.append(_key(short(_level(symbols, code)), {"symbol": shape, "color": MUTED}, trace_type))
    trace["hovertemplate"] = hover + "<extra></extra>"
    return [trace, *(keys if legend else [])]


def _group_trace(groups: Categorical, code: int, legend: bool) -> Spec:
    marker: Spec = {"color": group_colour(code)}
    if code // len(GROUP_COLOURS) % 2 == 1 and code >= 0 and legend:
        marker["symbol"] = "diamond"  # the second time round the colours
    level = _level(groups, code)
    return {
        "name": short(level, 24),
        "meta": literal(level),
        "legendgroup": str(code),
        "showlegend": legend,
        "marker": marker,
    }


def group_outlines(cloud: Cloud, points: Matrix, kind: OutlineKind) -> dict[int, Matrix]:
    """By the group's code, around all of its rows, drawn or not."""
    groups = cloud.colour
    if not isinstance(groups, Categorical):
        return {}
    paths = {code: outline(points[groups.codes == code], kind) for code in cloud.named_groups if code >= 0}
    return {code: path for code, path in paths.items() if path is not None}


def outline_traces(cloud: Cloud, paths: dict[int, Matrix]) -> list[Spec]:
    return [
        {
            "type": cloud.trace_type,  # SVG lines would lie beneath WebGL points
            "mode": "lines",
            "name": "outline",
            "x": path[:, 0],
            "y": path[:, 1],
            "line": {"color": group_colour(code), "width": 1.2},
            "fill": "toself" if len(paths) <= 6 else "none",
            "fillcolor": f"{group_colour(code)}12",
            "legendgroup": str(code),
            "showlegend": False,
            "hoverinfo": "skip",
        }
        for code, path in paths.items()
    ]


def legend_of(cloud: Cloud) -> Spec:
    titles = [
        short(groups.name) for groups in (cloud.colour, cloud.symbol) if isinstance(groups, Categorical)
    ]
    return {"title": {"text": ", ".join(titles), "font": {"color": MUTED}}, "uirevision": str(titles)}
