"""Which variables drive the components."""

from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.variables import Measures
from pcascope.analysis.variables.loadings import in_blocks
from pcascope.components.figures.arrows import Arrows
from pcascope.components.figures.marks import (
    colour_bar,
    equal_units,
    heat_map,
    line_trace,
    name_axis,
    wavelength_axis,
    with_gaps,
)
from pcascope.components.figures.text import Name, literal, literals
from pcascope.components.figures.theme import ACCENT, AXIS, GROUP_COLOURS, NOISE, TEXT
from pcascope.components.live import Live, Lookup
from pcascope.components.slots import Figure, Spec

_BARS, _ARROWS, _MAP_ROWS, _MAP_COLUMNS = 15, 40, 30, 10
_HEIGHT = 440
_DASHES = ("solid", "solid", "solid", "dash", "dot", "dashdot")
MOST_LINES = len(_DASHES)


def named_bars(names: Sequence[str], values: Vector, colour: object = ACCENT, **more: object) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(names))),
        "x": values,
        "marker": {"color": colour, "line": {"width": 0}},
        "hovertext": literals(names),
        "hovertemplate": "%{hovertext}: %{x:.3~g}<extra></extra>",
        "showlegend": False,
        **more,
    }


def driver_bars(
    measures: Measures, values: Matrix, title: str, position: int, interval: Matrix | None, live: Live
) -> Figure:
    """`interval` holds the low and the high end for every variable."""
    top = np.argsort(-np.abs(values[:, position]), kind="stable")[:_BARS]
    names = [measures.names[at] for at in top]
    strengths = np.abs(measures.loadings[top, position])
    colours = live.by("cutoff", lambda cutoff: [ACCENT if value >= cutoff else NOISE for value in strengths])
    data = [named_bars(names, values[top, position], colours)]
    if interval is not None:
        lines = line_trace(with_gaps(interval[top]), np.repeat(np.arange(len(top)), 3), TEXT, 1.5)
        data.append(lines | {"name": "95% interval"})
    layout = {
        "xaxis": {"title": {"text": f"{title} on {literal(measures.titles[position])}"}, "fixedrange": True},
        "yaxis": name_axis(names, downwards=True, most=22),
    }
    return Figure("Top variables", data, layout)


def correlation_circle(measures: Measures, axes: list[int], titles: Sequence[str], live: Live) -> Figure:
    loadings = measures.structure[:, axes]
    arrows = Arrows(measures.names, loadings, loadings)
    titles = literals(titles)
    span = {"range": [-1.2, 1.2], "tickvals": [-1, -0.5, 0, 0.5, 1], "showgrid": False}
    layout = {
        **equal_units({**span, "title": {"text": titles[0]}}, {**span, "title": {"text": titles[1]}}),
        "shapes": [
            {"type": "circle", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "line": {"color": AXIS, "width": 1}}
        ],
    }
    origin = {
        "type": "scatter",
        "x": [0],
        "y": [0],
        "marker": {"size": 3, "color": TEXT},
        "hoverinfo": "skip",
    }
    return Figure("Correlation circle", [origin], layout, [arrows.passing(_ARROWS, live)])


def loading_lines(wavelengths: Vector, values: Matrix, title: str, components: Sequence[str]) -> Figure:
    """One line a component, told apart by its dashes too."""
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": literal(name),
            "x": wavelengths,
            "y": values[: len(wavelengths), at],
            "line": {"color": GROUP_COLOURS[at], "width": 1.5, "dash": _DASHES[at]},
            "hovertemplate": "%{x}: %{y:.3~g}",
        }
        for at, name in enumerate(components)
    ]
    layout = {
        "xaxis": wavelength_axis(),
        "yaxis": {"title": {"text": title}},
        "showlegend": True,
    }
    return Figure("Loadings along the spectrum", lines, layout, height=_HEIGHT)


def loading_map(measures: Measures, values: Matrix, live: Live) -> Figure:
    """The strongest variables of each component in turn, gathered under the component that they load on."""
    strengths = np.abs(measures.loadings[:, :_MAP_COLUMNS])
    values, components = values[:, :_MAP_COLUMNS], measures.titles[:_MAP_COLUMNS]
    in_turn = np.argsort(-strengths, axis=0, kind="stable")[:_MAP_ROWS].ravel().tolist()
    chosen = list(dict.fromkeys(in_turn))[:_MAP_ROWS]
    chosen = [chosen[at] for at in in_blocks(strengths[chosen])]
    largest = strengths[chosen].max(axis=1)
    top, signed = float(np.abs(values[chosen]).max()), bool((values < 0).any())

    def passing(cutoff: float) -> list[int]:
        return [at for at, strength in zip(chosen, largest, strict=True) if strength >= cutoff]

    def cells(rows: list[int]) -> Spec:
        hover = [
            f"{literal(measures.names[at])}<br>{literal(component)}: {value:.3g}"
            for at in rows
            for component, value in zip(components, values[at], strict=True)
        ]
        return heat_map(values[rows], hover, signed=signed, top=top)

    def y_axis(rows: list[int]) -> Spec:
        return name_axis([measures.names[at] for at in rows], downwards=True, most=22, tickfont={"size": 10})

    data: list[Spec | Lookup] = [live.by("cutoff", passing, cells), colour_bar(signed=signed, top=top)]
    layout = {
        "xaxis": name_axis([Name(title, 14, is_column=False) for title in components], side="top"),
        "yaxis": live.by("cutoff", passing, y_axis),
        "margin": {"b": 8},
    }
    return Figure("Heat map of the variables", data, layout, height=_HEIGHT)
