"""The variables that pull hardest along each axis of the biplot, as a list."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.arrays import Vector

_EACH_WAY = 3
_WAYS = (("right", "left"), ("up", "down"))


def strongest_line(title: str, axis: int, pulls: Vector, names: Sequence[str]) -> Component:
    """`axis` is 0 for the horizontal one, and 1 for the vertical."""
    parts = []
    for way, along in zip(_WAYS[axis], (pulls, -pulls), strict=True):
        if leading := [at for at in np.argsort(-along, kind="stable")[:_EACH_WAY] if along[at] > 0]:
            parts.append(f"{way}: {', '.join(names[at] for at in leading)}")
    return html.P([html.Strong(f"Strongest on {title}"), f", {'; '.join(parts)}."])
