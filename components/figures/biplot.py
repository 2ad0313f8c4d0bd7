"""Observations and variables on two components, on three, and on every pair."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.components.figures.arrows import Arrows
from pcascope.components.figures.marks import equal_units, line_trace, padded, with_gaps
from pcascope.components.figures.palette import Group
from pcascope.components.figures.points import (
    PointSet,
    legend_of,
    outline_traces,
    point_labels,
    point_traces,
    rings,
)
from pcascope.components.figures.text import literal, literals, short
from pcascope.components.figures.theme import MUTED, TEXT, THRESHOLD
from pcascope.components.live import Ink, Live, Lookup, Rows
from pcascope.components.slots import Figure, Picked, Spec

_MOST_LABEL_CANDIDATES = 3_000
_MOST_SUPPLEMENTARY = 12
_FEW_NEW_ROWS = 100
_MOST_HEADED_STEPS = 200
# Far and low enough to show the titles of all three axes.
_CAMERA = {"eye": {"x": 1.25, "y": -2.15, "z": 0.8}, "center": {"z": -0.2}}


@dataclass(frozen=True)
class Paths:
    """Lines between rows that belong together."""

    steps: Indices  # from and to, among all rows
    joining: str  # "each patient"
    ordered_by: str | None  # where the order means something


@dataclass(frozen=True)
class NewRows:
    points: Matrix  # of those drawn
    labels: Sequence[str]
    count: int


@dataclass(frozen=True)
class Extras:
    """What a biplot shows besides its points and arrows. Rows are positions among those drawn."""

    outlines: dict[Group, Matrix]
    paths: Paths | None
    name_points: bool
    selected: Indices
    found_rows: Indices
    found_variables: Indices
    chosen_variables: Indices  # drawn and named whatever the cut-off
    supplementary: Arrows | None
    new_rows: NewRows | None


@dataclass(frozen=True)
class Scene:
    """All that a biplot shows."""

    axes: list[int]
    titles: list[str]
    points: Matrix
    rows: PointSet
    arrows: Arrows
    most_arrows: Callable[[float], int]  # at each cut-off
    extras: Extras | None = None  # only the plane has room for them

    def arrows_at(self, cutoff: float) -> list[int]:
        return list(self.arrows.strongest(self.most_arrows(cutoff), cutoff))


def _new_row_trace(new: NewRows, trace_type: str) -> Spec:
    few = len(new.points) <= _FEW_NEW_ROWS
    look = {"size": 7, "color": TEXT} if few else {"size": 4, "color": MUTED, "opacity": 0.4}
    return {
        "type": trace_type,
        "mode": "markers",
        "name": "New rows",
        "legendrank": 2_000,  # after the groups
        "x": new.points[:, 0],
        "y": new.points[:, 1],
        "text": literals(new.labels),
        "marker": {"symbol": "x", **look},
        "hovertemplate": "<b>%{text}</b><br>new row<extra></extra>",
    }


def _path_traces(scene: Scene, paths: Paths) -> list[Spec]:
    steps = paths.steps[~scene.rows.hidden(paths.steps[:, 0]) & ~scene.rows.hidden(paths.steps[:, 1])]
    start, end = scene.points[steps[:, 0]], scene.points[steps[:, 1]]
    plain = {"type": scene.rows.trace_type, "showlegend": False, "hoverinfo": "skip"}
    x, y = (with_gaps(along[steps]) for along in scene.points.T)
    traces = [line_trace(x, y, MUTED, 1) | {**plain, "name": "paths", "opacity": 0.5}]
    if paths.ordered_by and len(steps):
        headed = slice(None, None, -(-len(steps) // _MOST_HEADED_STEPS))
        x, y = ((start + end) / 2)[headed].T
        angles = np.degrees(np.arctan2(*(end - start)[headed].T))  # clockwise from upwards
        head = {"symbol": "arrow", "size": 7, "angle": angles, "color": MUTED, "opacity": 0.7}
        traces.append({**plain, "mode": "markers", "name": "directions", "x": x, "y": y, "marker": head})
    return traces


def _traces(scene: Scene, extras: Extras) -> list[Spec]:
    rows, points = scene.rows, scene.points
    beneath = outline_traces(rows, extras.outlines)
    above = [
        rings(rows, points, chosen, name, colour)
        for chosen, name, colour in (
            (extras.selected, "selected", TEXT),
            (extras.found_rows, "found", THRESHOLD),
        )
        if len(chosen)
    ]
    if extras.paths:
        beneath += _path_traces(scene, extras.paths)
    if new := extras.new_rows:  # many would veil the table's own
        (above if len(new.points) <= _FEW_NEW_ROWS else beneath).append(_new_row_trace(new, rows.trace_type))
    return [*beneath, *point_traces(rows, points), *above]


def biplot(scene: Scene, extras: Extras, live: Live) -> Figure:
    rows, points, titles, arrows = scene.rows, scene.points, scene.titles, scene.arrows
    # Earlier layers have the first claim to room for their names.
    layers = [arrows.rows(extras.found_variables, "threshold"), arrows.rows(extras.chosen_variables, "arrow")]
    if more := extras.supplementary:
        layers.append(more.rows(more.strongest(_MOST_SUPPLEMENTARY), "accent"))
    passing = arrows.passing(scene.most_arrows, live)

    labels = [Rows(point_labels(rows, points, extras.found_rows[:100], "threshold"))]
    if extras.name_points:
        outermost = np.argsort(-np.linalg.norm(points[rows.drawn], axis=1))[:_MOST_LABEL_CANDIDATES]
        labels.append(Rows(point_labels(rows, points, outermost, "muted")))

    tips = [1.15 * np.c_[layer.columns["x"], layer.columns["y"]] for layer in (*layers, passing.rows)]
    everything = [points, np.zeros((1, 2)), *tips, *extras.outlines.values()]
    if extras.new_rows:
        everything.append(extras.new_rows.points)
    x_range, y_range = (padded(*(part[:, axis] for part in everything)) for axis in (0, 1))
    layout = {
        **equal_units(
            {"title": {"text": titles[0]}, "range": x_range}, {"title": {"text": titles[1]}, "range": y_range}
        ),
        "legend": legend_of(rows),
        "showlegend": True,
        "uirevision": str((x_range, y_range)),
        "modebar": {"uirevision": "kept"},
    }
    drawn: list[Rows | Picked] = [*layers, passing]
    data = _traces(scene, extras)
    return Figure("Biplot", data, layout, drawn, labels=labels, on_click="selected", linked_zoom=True)


def _far_apart(tips: Matrix) -> list[int]:
    """A view that turns cannot place names, so only arrows over 60° from each other get one."""
    lengths = np.linalg.norm(tips, axis=1)
    close = tips @ tips.T >= 0.5 * np.outer(lengths, lengths)
    chosen: list[int] = []
    for at in range(len(tips)):
        if not close[at, chosen].any():
            chosen.append(at)
    return chosen


def space(scene: Scene, live: Live) -> Figure:
    rows, points, titles, arrows = scene.rows, scene.points, scene.titles, scene.arrows

    def rays(chosen: list[int]) -> Spec:
        ends = arrows.tips[chosen]
        path = np.stack([0 * ends, ends, np.nan * ends], axis=1).reshape(-1, 3)
        return {
            "type": "scatter3d",
            "mode": "lines",
            "name": "arrows",
            "hovertext": [literal(arrows.names[at]) for at in chosen for _ in range(3)],
            "line": {"color": Ink("arrow"), "width": 3},
            "hoverinfo": "text",
            "showlegend": False,
            **dict(zip("xyz", path.T, strict=True)),
        }

    def names(chosen: list[int]) -> list[Spec]:
        """As annotations, since a trace's own text would show the codes of escaped characters."""
        named = [chosen[at] for at in _far_apart(arrows.tips[chosen])[:3]]
        look = {"showarrow": False, "yshift": 10, "bgcolor": Ink("halo"), "borderpad": 0}
        return [
            {"text": short(arrows.names[at]), **dict(zip("xyz", arrows.tips[at], strict=True)), **look}
            for at in named
        ]

    # These titles take no escapes, yet would read <b> as a tag.
    plain = [html.unescape(title).replace("<", "‹").replace(">", "›") for title in titles]
    axes = {f"{axis}axis": {"title": {"text": title}} for axis, title in zip("xyz", plain, strict=True)}
    data: list[Spec | Lookup] = [*point_traces(rows, points), live.by("cutoff", scene.arrows_at, rays)]
    annotations = live.by("cutoff", scene.arrows_at, names)
    layout = {
        "margin": {"l": 8, "b": 8},
        "scene": {**axes, "aspectmode": "data", "camera": _CAMERA, "annotations": annotations},
        "legend": legend_of(rows),
        "showlegend": True,
    }
    return Figure("Three components", data, layout, on_click="selected")


def matrix(scene: Scene) -> Figure:
    rows, points, titles = scene.rows, scene.points, scene.titles
    side = len(titles) - 1
    data: list[Spec] = []
    layout: Spec = {"legend": legend_of(rows), "showlegend": True}
    for at, title in enumerate(titles):
        shared = {"title": {"text": title}, "range": padded(points[:, at]), "nticks": 6, "anchor": "free"}
        if at < side:
            domain = [at / side + 0.01, (at + 1) / side - 0.01]
            layout[f"xaxis{at + 1}".removesuffix("1")] = {**shared, "domain": domain, "position": 0}
        if at > 0:
            domain = [1 - at / side + 0.01, 1 - (at - 1) / side - 0.01]
            layout[f"yaxis{at}".removesuffix("1")] = {**shared, "domain": domain, "position": 0}
    for column, row in combinations(range(len(titles)), 2):
        axes = {"xaxis": f"x{column + 1}".removesuffix("1"), "yaxis": f"y{row}".removesuffix("1")}
        traces = point_traces(rows, points[:, [column, row]], legend=not data, **axes)
        traces[0]["marker"] |= {"size": traces[0]["marker"]["size"] * 0.6, "line": {"width": 0}}
        data += traces
    return Figure("Matrix of components", data, layout, on_click="selected")
