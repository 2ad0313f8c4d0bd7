"""The Data tab's card for spectra."""

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing.blocks import gather_named, sample_rows
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.preparing.wavelengths import axis_of
from pcascope.components.figures.palette import palette
from pcascope.components.figures.spectra import spectra_chart
from pcascope.components.slots import Control, Shown
from pcascope.views.colouring import colour_name, column_groups
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_ROWS = 200
_MOST_POINTS = 60_000  # of all the lines in one figure
_POINTS_A_LINE = 1_500  # about what a screen resolves


@panel
def spectra(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    ends = (options.wavelength_from, options.wavelength_to)
    asked = bool(options.msc or options.smooth or options.derivative or ends != (None, None))
    yield analysis.controls("wavelength_from", "wavelength_to", "smooth", "msc")
    yield {"derivative": Control(str(options.derivative))}
    if asked:  # even if the preparation fails, since these controls may be the cause
        yield {"spectra-card": Shown(True)}
    read, preparation = analysis.get(TABLE), analysis.get(PREPARATION)
    prepared, model = preparation.prepared, preparation.model
    shown = prepared.has_rows and (asked or prepared.kind == "spectra")
    yield {"spectra-card": Shown(shown)}
    if not shown:
        return

    names = with_role(resolve_roles(read, options), "variable")
    most = min(_MOST_ROWS, _MOST_POINTS // min(len(names), _POINTS_A_LINE))
    drawn = sample_rows(len(prepared.rows), most)
    groups = column_groups(analysis, colour_name(analysis))
    colours = palette(groups, options) if isinstance(groups, Categorical) else None

    before = gather_named(read, prepared.rows[drawn], names)
    numeric = len(model.chosen)
    after = prepared.matrix[drawn, :numeric] * prepared.divisors[:numeric] + model.means
    yield {
        "spectra-before": spectra_chart("As read", *_thinned(axis_of(names), before), colours, drawn),
        "spectra-after": spectra_chart("Prepared", *_thinned(axis_of(model.numeric), after), colours, drawn),
        "spectra-note": "The prepared spectra are shown before centring and scaling."
        + f" A random {len(drawn):,} of the {len(prepared.rows):,} are drawn."
        * (len(drawn) < len(prepared.rows)),
    }


def _thinned(axis: Vector | None, values: Matrix) -> tuple[Vector, Matrix, bool]:
    """The points to draw, and whether they have wavelengths or are merely counted."""
    step = 1 + values.shape[1] // _POINTS_A_LINE
    places = np.arange(1.0, values.shape[1] + 1) if axis is None else axis
    return places[::step], values[:, ::step], axis is not None
