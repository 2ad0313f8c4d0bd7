"""Observations and variables on two components, on three, and on every pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.options.view import MAX_ARROWS
from pcascope.components.figures.marks import equal_units, padded
from pcascope.components.figures.points import Cloud, legend_of, outline_traces, point_traces
from pcascope.components.figures.text import literal, literals, short
from pcascope.components.figures.theme import MUTED, TEXT, THRESHOLD
from pcascope.components.live import Column, Ink, Live, Lookup, Rows
from pcascope.components.slots import Figure, Spec

_MOST_LABEL_CANDIDATES = 3_000
_SECTORS = 12
# Far and low enough to show the titles of all three axes.
_CAMERA = {"eye": {"x": 1.25, "y": -2.15, "z": 0.8}, "center": {"z": -0.2}}


@dataclass(frozen=True)
class Arrows:
    names: Sequence[str]
    tips: Matrix
    loadings: Matrix  # on the same axes; the cut-off applies to the largest

    def strongest(self, most: int) -> Indices:
        """The longest of each direction in turn: a wide table's longest arrows all point the same way."""
        by_length = np.argsort(-np.linalg.norm(self.tips, axis=1), kind="stable")
        x, y = self.tips[by_length, :2].T
        sectors = np.round(np.arctan2(y, x) / (2 * np.pi) * _SECTORS) % _SECTORS
        turns = np.empty(len(by_length), dtype=np.intp)
        for sector in range(_SECTORS):
            turns[sectors == sector] = np.arange(np.sum(sectors == sector))
        return by_length[np.argsort(turns, kind="stable")[:most]]

    def rows(self, chosen: Indices, style: str, *, cut_off: bool = False) -> Rows:
        loadings = self.loadings[chosen]
        hover = [
            f"<b>{literal(self.names[at])}</b><br>loadings {x:.2f}, {y:.2f}"
            for at, (x, y) in zip(chosen, loadings, strict=True)
        ]
        columns = {
            "x": self.tips[chosen, 0],
            "y": self.tips[chosen, 1],
            "key": np.abs(loadings).max(axis=1),
        }
        texts = {
            "text": [short(self.names[at]) for at in chosen],
            "hover": hover,
            "style": [style] * len(chosen),
        }
        return Rows({**columns, **texts}, "cutoff" if cut_off else None)


@dataclass(frozen=True)
class Extras:
    """What a biplot shows besides its points and arrows. Rows are positions among those drawn."""

    outlines: dict[int, Matrix]
    name_points: bool
    selected: Indices
    found_rows: Indices
    found_variables: Indices
    supplementary: Arrows | None
    new_points: Matrix
    new_labels: Sequence[str]


@dataclass(frozen=True)
class Scene:
    """All that a biplot shows."""

    axes: list[int]
    titles: list[str]
    points: Matrix
    cloud: Cloud
    arrows: Arrows
    most_arrows: int
    extras: Extras | None = None  # only the plane has room for them

    @cached_property
    def candidates(self) -> Indices:
        """The variables that may get a plain arrow, in the order of their claim to one."""
        strongest = self.arrows.strongest(MAX_ARROWS)
        return strongest[~np.isin(strongest, self.extras.found_variables)] if self.extras else strongest

    def arrows_at(self, cutoff: float) -> list[int]:
        strengths = np.abs(self.arrows.loadings[self.candidates]).max(axis=1)
        return list(self.candidates[strengths >= cutoff][: self.most_arrows])


def point_labels(
    cloud: Cloud, points: Matrix, chosen: Indices, style: str, **more: Vector
) -> dict[str, Column]:
    x, y = points[cloud.drawn[chosen]].T
    return {
        "x": x,
        "y": y,
        "text": [short(cloud.name(at)) for at in chosen],
        "style": [style] * len(x),
        **more,
    }


def rings(cloud: Cloud, points: Matrix, chosen: Indices, name: str, colour: Ink) -> Spec:
    x, y = points[cloud.drawn[chosen]].T
    marker = {
        "symbol": "circle-open",
        "size": 13 if len(x) < 30 else 8,
        "color": colour,
        "line": {"width": 1.5},
    }
    plain = {"type": cloud.trace_type, "mode": "markers", "hoverinfo": "skip", "showlegend": False}
    return {**plain, "name": name, "x": x, "y": y, "marker": marker}


def new_row_trace(points: Matrix, labels: Sequence[str], trace_type: str) -> Spec:
    # Thousands of crosses in the colour of the text would blot out the points and the arrows.
    look = {"size": 7, "color": TEXT} if len(points) <= 500 else {"size": 3, "color": MUTED, "opacity": 0.3}
    return {
        "type": trace_type,
        "mode": "markers",
        "name": "New rows",
        "x": points[:, 0],
        "y": points[:, 1],
        "text": literals(labels),
        "marker": {"symbol": "x", **look},
        "hovertemplate": "<b>%{text}</b><br>new row<extra></extra>",
    }


def biplot(scene: Scene, extras: Extras) -> Figure:
    cloud, points, titles, arrows = scene.cloud, scene.points, scene.titles, scene.arrows
    data = [*outline_traces(cloud, extras.outlines), *point_traces(cloud, points)]
    if len(extras.new_points):
        data.append(new_row_trace(extras.new_points, extras.new_labels, cloud.trace_type))
    for chosen, name, colour in (
        (extras.selected, "selected", TEXT),
        (extras.found_rows, "found", THRESHOLD),
    ):
        if len(chosen):
            data.append(rings(cloud, points, chosen, name, colour))

    strongest, most_arrows = scene.candidates, scene.most_arrows
    layers = [arrows.rows(strongest, "arrow", cut_off=True), arrows.rows(extras.found_variables, "threshold")]
    tips = [
        arrows.tips[strongest[:most_arrows]] * 1.15,
        arrows.tips[extras.found_variables],
        np.zeros((1, 2)),
    ]
    if more := extras.supplementary:
        layers.append(more.rows(more.strongest(12), "accent"))
        tips.append(more.tips)

    labels = [Rows(point_labels(cloud, points, extras.found_rows[:100], "threshold"))]
    if extras.name_points:
        outermost = np.argsort(-np.linalg.norm(points[cloud.drawn], axis=1))[:_MOST_LABEL_CANDIDATES]
        labels.append(Rows(point_labels(cloud, points, outermost, "muted")))

    everything = [points, extras.new_points, *tips, *extras.outlines.values()]
    x_range, y_range = (padded(*(part[:, axis] for part in everything)) for axis in (0, 1))
    layout = {
        **equal_units(
            {"title": {"text": titles[0]}, "range": x_range}, {"title": {"text": titles[1]}, "range": y_range}
        ),
        "legend": legend_of(cloud),
        "showlegend": True,
        "uirevision": str((x_range, y_range)),
        "modebar": {"uirevision": "kept"},
    }
    return Figure("Biplot", data, layout, layers, most_arrows, labels, on_click="selected", linked_zoom=True)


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
    cloud, points, titles, arrows = scene.cloud, scene.points, scene.titles, scene.arrows

    def rays(chosen: list[int]) -> Spec:
        ends = arrows.tips[chosen]
        path = np.stack([0 * ends, ends, np.nan * ends], axis=1).reshape(-1, 3)
        names = [short(arrows.names[at]) for at in chosen]
        named = _far_apart(ends)[:3]
        written = [text for at, name in enumerate(names) for text in ("", name if at in named else "", "")]
        return {
            "type": "scatter3d",
            "mode": "lines+text",
            "name": "arrows",
            "text": written,
            "hovertext": [name for name in names for _ in range(3)],
            "line": {"color": Ink("arrow"), "width": 3},
            "hoverinfo": "text",
            "showlegend": False,
            **dict(zip("xyz", path.T, strict=True)),
        }

    axes = {f"{axis}axis": {"title": {"text": title}} for axis, title in zip("xyz", titles, strict=True)}
    data: list[Spec | Lookup] = [*point_traces(cloud, points), live.by("cutoff", scene.arrows_at, rays)]
    layout = {
        "margin": {"l": 8, "b": 8},
        "scene": {**axes, "aspectmode": "data", "camera": _CAMERA},
        "legend": legend_of(cloud),
        "showlegend": True,
    }
    return Figure("Three components", data, layout, on_click="selected")


def matrix(scene: Scene) -> Figure:
    cloud, points, titles = scene.cloud, scene.points, scene.titles
    side = len(titles) - 1
    data: list[Spec] = []
    layout: Spec = {"legend": legend_of(cloud), "showlegend": True}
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
        traces = point_traces(cloud, points[:, [column, row]], legend=not data, **axes)
        traces[0]["marker"] |= {"size": traces[0]["marker"]["size"] * 0.6, "line": {"width": 0}}
        data += traces
    return Figure("Matrix of components", data, layout, on_click="selected")
