"""The variables that pull hardest along each axis of the biplot, as a list."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.figure_style import FigureStyle, entries
from pcascope.components.figures.arrows import Arrows
from pcascope.components.figures.styling import new_name

_EACH_WAY = 3
_WAYS = (("right", "left"), ("up", "down"))


def strongest_list(titles: Sequence[str], arrows: Arrows, style: FigureStyle) -> list[Component]:
    renamed, lines = entries(style.rename), []
    for title, pulls, ways in zip(titles, arrows.tips.T, _WAYS, strict=True):
        parts = []
        for way, along in zip(ways, (pulls, -pulls), strict=True):
            leading = [at for at in np.argsort(-along, kind="stable")[:_EACH_WAY] if along[at] > 0]
            if leading:
                parts.append(f"{way}: {', '.join(new_name(arrows.names[at], renamed) for at in leading)}")
        lines.append(html.P([html.Strong(f"Strongest on {title}"), f", {'; '.join(parts)}."]))
    return lines
