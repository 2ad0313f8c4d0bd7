"""Spectra as lines, coloured by group."""

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.components.figures.marks import wavelength_axis, with_gaps
from pcascope.components.figures.palette import Palette
from pcascope.components.figures.theme import ACCENT
from pcascope.components.slots import Figure, Spec

_HEIGHT = 320


def spectra_chart(
    stage: str, axis: Vector, spectra: Matrix, has_wavelengths: bool, palette: Palette | None, rows: Indices
) -> Figure:
    """`rows` are the spectra's positions in the palette's column."""
    if palette is None:
        traces = [_lines(axis, spectra, ACCENT)]
    else:
        codes = palette.column.codes[rows]
        traces = [
            _lines(axis, spectra[codes == group.code], group.colour) | group.legend_entry()
            for group in palette.groups
            if group.code in codes
        ]
    layout = {
        "xaxis": wavelength_axis() if has_wavelengths else wavelength_axis("Variable, in order"),
        "yaxis": {"title": {"text": stage}, "zeroline": False},
        "showlegend": palette is not None and palette.fits_legend,
    }
    return Figure(f"Spectra, {stage.lower()}", traces, layout, height=_HEIGHT)


def _lines(axis: Vector, spectra: Matrix, colour: object) -> Spec:
    """One trace for them all, with a gap after each."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": with_gaps(np.broadcast_to(axis, spectra.shape)),
        "y": with_gaps(spectra),
        "line": {"color": colour, "width": 0.8},
        "opacity": 0.75,
        "hovertemplate": "%{x:.6~g}: %{y:.3~g}<extra></extra>",
    }
