"""A figure that needs none of the page's scripts: at the current thresholds, in the light theme."""

import html
from typing import Any

import numpy as np
from plotly import graph_objects

from pcascope.components.figures.theme import TEMPLATE, THEMES
from pcascope.components.live import Ink, Lookup, Rows
from pcascope.components.slots import Figure, Picked, Spec

_WIDTH, _HEIGHT = 760, 580  # pixels
_COLOURS = THEMES["light"]
_MOST_NAMES = 120
_LETTER_WIDTH = 0.55  # of the font's size, on average


def standalone(figure: Figure) -> graph_objects.Figure:
    traces = [part for trace in _resolved(figure.data) for part in _by_group(trace)]
    layout = _resolved({"template": TEMPLATE, **figure.layout, "width": _WIDTH, "height": _HEIGHT})
    layout["modebar"] = {"remove": ["sendChartToCloud"]}
    if figure.arrows or figure.labels:
        layout["annotations"] = _annotations(figure, layout)
    return graph_objects.Figure(traces, layout)


def _resolved(node: Any) -> Any:
    match node:
        case Ink(name):
            return _COLOURS[name]
        case Lookup():
            return _resolved(node.current)
        case Rows(columns):
            return [
                dict(zip(columns, values, strict=True))
                for values in zip(*_resolved(dict(columns)).values(), strict=True)
            ]
        case Picked(rows, positions):
            records = _resolved(rows)
            return [records[at] for at in _resolved(positions)]
        case dict():
            return {key: _resolved(value) for key, value in node.items()}
        case list() | tuple():
            return [_resolved(item) for item in node]
    return node


def _by_group(trace: Spec) -> list[Spec]:
    groups = trace.pop("groups", None)
    if not groups:
        return [trace]

    def part(attributes: Spec, code: int) -> Spec:
        return {
            name: np.asarray(value)[groups["codes"] == code]
            if isinstance(value, np.ndarray | list)
            else value
            for name, value in attributes.items()
        }

    return [
        part(trace, code) | own | {"marker": part(trace["marker"], code) | own["marker"]}
        for code, own in enumerate(groups["traces"])
    ]


def _annotations(figure: Figure, layout: Spec) -> list[Spec]:
    """Every arrow, and the names that fit. Without a browser, a name's width is an estimate."""
    size = layout["template"]["layout"]["font"]["size"] - 1
    unit = min(
        (_WIDTH - 100) / np.ptp(layout["xaxis"]["range"]), (_HEIGHT - 90) / np.ptp(layout["yaxis"]["range"])
    )
    shifts, wanted = dict(figure.choices["shifts"]), dict(figure.choices["arrow_labels"])
    taken: list[tuple[float, float, float]] = []  # each name's centre and half its width, in pixels

    def name(mark: Spec, angle: float) -> Spec | None:
        half = _LETTER_WIDTH * size * len(html.unescape(mark["text"])) / 2
        right, down = shifts.get(mark["id"], ((half + 3) * np.cos(angle), -size * np.sin(angle)))
        x, y = unit * mark["x"] + right, unit * mark["y"] - down
        crowded = any(abs(x - u) < half + other and abs(y - v) < size + 2 for u, v, other in taken)
        chosen = mark["id"] in shifts or wanted.get(mark["id"]) == "show" or mark["style"] == "text"
        if wanted.get(mark["id"]) == "hide" or (not chosen and (crowded or len(taken) >= _MOST_NAMES)):
            return None
        taken.append((x, y, half))
        place = {"x": mark["x"], "y": mark["y"], "xshift": right, "yshift": -down, "showarrow": False}
        return place | {"text": mark["text"], "font": {"size": size, "color": _COLOURS[mark["style"]]}}

    annotations = []
    for arrow in _first_of_each(figure.arrows):
        label = name(arrow, np.arctan2(arrow["y"], arrow["x"]))
        colour = _COLOURS[arrow["style"] if label or arrow["style"] != "arrow" else "faint"]
        shaft = {"x": arrow["x"], "y": arrow["y"], "ax": 0, "ay": 0, "axref": "x", "ayref": "y", "text": ""}
        annotations += [
            shaft | {"name": arrow["id"], "arrowcolor": colour, "arrowwidth": 1.2, "arrowhead": 2},
            label,
        ]
    annotations += [name(label, np.pi / 2) for label in _first_of_each(figure.labels)]
    return [annotation for annotation in annotations if annotation]


def _first_of_each(layers: object) -> list[Spec]:
    marks: dict[str, Spec] = {}
    for layer in _resolved(layers):
        for mark in layer:
            marks.setdefault(mark["id"], mark)
    return list(marks.values())
