"""Variables against rows, both in the order of Ward's tree, under bars of the metadata."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.components.figures.marks import colour_bar, heat_map, line_trace, name_axis, with_gaps
from pcascope.components.figures.palette import Palette, group_colour
from pcascope.components.figures.text import Name, Names, literal
from pcascope.components.figures.theme import MUTED
from pcascope.components.slots import Figure, Spec

_DEEPEST = 2.5  # standard deviations, where the colour stops deepening
_ROW_HEIGHT, _TREE_ROWS = 16, 4
_MOST_NAMED = 50


def clustered_map(
    values: Matrix, labels: Sequence[str], variables: Sequence[str], bars: Sequence[Palette], rows: Indices
) -> Figure:
    """`values` are the standardised cells of these rows, which the palettes' columns count."""
    (across, row_tree), (down, _) = _tree(values), _tree(values.T)
    cells = values[np.ix_(across, down)].T
    names, samples = [variables[at] for at in down], [labels[at] for at in across]
    hover = [
        f"{literal(samples[x])}<br>{literal(names[y])}: {cell:+.1f} SD"
        for (y, x), cell in np.ndenumerate(cells)
    ]
    data = [heat_map(cells, hover, signed=True, top=_DEEPEST, width=1), colour_bar(signed=True, top=_DEEPEST)]
    places = [-1.4 - at for at in range(len(bars))]
    for place, bar in zip(places, _told_apart(bars), strict=True):
        data += _metadata_bar(bar, bar.column.codes[rows[across]], place)
    foot = -1.2 - len(bars)
    branches = foot - _TREE_ROWS * row_tree[1] / (np.nanmax(row_tree[1]) or 1)
    data.append(line_trace(row_tree[0], branches, MUTED, 1))
    y_axis = name_axis([*names, *(bar.column.name for bar in bars)])
    y_axis |= {
        "tickvals": [*range(len(names)), *places],
        "range": [len(names) - 0.5, foot - _TREE_ROWS - 0.2],
    }
    named = [Name(label, 14, is_column=False) for label in samples]
    layout = {
        "xaxis": name_axis(named, tickangle=-90, showticklabels=len(samples) <= _MOST_NAMED),
        "yaxis": y_axis,
        "barmode": "overlay",
        "legend": {"title": {"text": Names(bar.column.name for bar in bars), "font": {"color": MUTED}}},
    }
    height = 140 + _ROW_HEIGHT * (len(names) + len(bars) + _TREE_ROWS)
    return Figure("Clustered heat map", data, layout, height=height)


def _tree(points: Matrix) -> tuple[Indices, Matrix]:
    """The order of the leaves, and the x and the heights of a path that draws the links."""
    from scipy.cluster.hierarchy import dendrogram, ward

    drawn = dendrogram(ward(points), no_plot=True)
    x, heights = (np.array(drawn["icoord"]) - 5) / 10, np.array(drawn["dcoord"])
    return np.array(drawn["leaves"]), np.array([with_gaps(x), with_gaps(heights)])


def _told_apart(bars: Sequence[Palette]) -> Iterator[Palette]:
    """The bars share one legend, so each goes on with the next colours. Those that the user chose stay."""
    used = 0
    for bar in bars:
        groups = (
            replace(group, colour=group_colour(group.code + used))
            if group.code >= 0 and group.colour == group_colour(group.code)
            else group
            for group in bar.groups
        )
        yield replace(bar, groups=tuple(groups))
        used += len(bar.column.levels)


def _metadata_bar(bar: Palette, codes: Indices, place: float) -> list[Spec]:
    return [
        {
            "type": "bar",
            "x": np.flatnonzero(codes == group.code),
            "base": place - 0.45,
            "y": np.full(np.count_nonzero(codes == group.code), 0.9),
            "width": 1,
            "marker": {"color": group.colour, "line": {"width": 0}},
            "hovertext": literal(f"{bar.column.name}: {group.name}"),
            "hoverinfo": "text",
            **group.legend_entry(),
        }
        for group in bar.groups
    ]
