"""The table of loadings as journals print it."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.arrays import Vector
from pcascope.analysis.notices import counted
from pcascope.analysis.variables import Measures
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.scales import items_by_component
from pcascope.components.numbers import with_minus
from pcascope.components.widgets import content

MOST_ROWS, MOST_COLUMNS = 300, 20
_INDENT = 3 * "\N{NO-BREAK SPACE}"  # unlike a style, it is pasted along
_ROTATED = {
    "varimax": "varimax rotation",
    "oblimin": "direct oblimin rotation (pattern matrix)",
    "promax": "promax rotation (pattern matrix)",
}


def decimal(value: float, digits: int = 2) -> str:
    """With a true minus sign, and a dash for what is undefined."""
    return with_minus(f"{value:z.{digits}f}") if np.isfinite(value) else "–"


def loading_table(
    measures: Measures,
    components: Components,
    cutoff: float,
    alphas: dict[int, float],
    sample: str,
    caveat: object,
) -> list[Component]:
    """`sample` says what was analysed. `alphas` are by component, or empty. `caveat` ends the note."""
    blocks = items_by_component(measures.loadings, cutoff)
    blocks.append(np.setdiff1d(np.arange(len(measures.names)), np.concatenate(blocks)))
    left_out = 0
    if len(measures.names) > MOST_ROWS:
        blocks = [block[: MOST_ROWS // len(measures.titles)] for block in blocks[:-1]]
        left_out = len(measures.names) - sum(map(len, blocks))
    crossed = np.sum(np.abs(measures.loadings) >= cutoff, axis=1) > 1

    def row(at: int) -> html.Tr:
        name = measures.names[at] + (" †" if crossed[at] else "")
        return _row(name, [*_loadings(measures.loadings[at], cutoff), decimal(measures.communalities[at])])

    head = html.Tr([html.Th(title, scope="col") for title in ("Item", *measures.titles, "Communality")])
    parts = [
        html.Thead(head),
        *(html.Tbody([row(at) for at in block.tolist()]) for block in blocks if len(block)),
        html.Tbody(_summary(components, len(measures.titles), alphas), className="summary"),
    ]
    rotation = _ROTATED.get(components.rotation.method, "no rotation")
    note = f"Note. Principal components of {sample}, with {rotation}. "
    note += f"Loadings below {cutoff:g} in size are blank, and " if cutoff else "All loadings are shown, and "
    note += "each item's largest is bold."
    if crossed[np.concatenate(blocks)].any():
        note += " † Loads on more than one component."
    if left_out:
        note += f" Not listed: {counted(left_out, 'variable')} with smaller loadings."
    table = html.Table(parts, className="facts numbers journal")
    return [html.Div(table, className="scroll", tabIndex=0), html.P(content(note, caveat), className="note")]


def _row(name: str, cells: Sequence[object]) -> html.Tr:
    return html.Tr([html.Th(name, scope="row"), *(html.Td(content(cell)) for cell in cells)])


def _loadings(loadings: Vector, cutoff: float) -> list[object]:
    cells: list[object] = [decimal(value) if abs(value) >= cutoff else "" for value in loadings.tolist()]
    if cells[largest := int(np.abs(loadings).argmax())]:
        cells[largest] = html.Strong(decimal(loadings[largest]))
    return cells


def _summary(components: Components, kept: int, alphas: dict[int, float]) -> list[html.Tr]:
    shares = 100 * components.explained[:kept]
    lines = [
        ("Variance" if components.rotated else "Eigenvalue", list(map(decimal, components.variances[:kept]))),
        ("% of variance", [decimal(share, 1) for share in shares]),
        ("Cumulative %", [decimal(share, 1) for share in np.cumsum(shares)]),
    ]
    if alphas:
        lines.append(("Cronbach's α", [decimal(alphas.get(at, np.nan)) for at in range(kept)]))
    if components.rotation.oblique:
        lines.append(("Correlation with", [""] * kept))
        for at in range(1, kept):
            lower = [*map(decimal, components.correlations[at, :at]), *[""] * (kept - at)]
            lines.append((_INDENT + components.titles[at], lower))
    return [_row(name, [*cells, ""]) for name, cells in lines]
