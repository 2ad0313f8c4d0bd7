"""Which components a plot has on its axes."""

import numpy as np

from pcascope.analysis.arrays import Vector
from pcascope.analysis.variables.components import Components
from pcascope.views.tracking import TrackedAnalysis

MOST_OFFERED = 200


def chosen_axes(count: int, *numbers: int) -> list[int]:
    """Positions of components. A link may name one that other settings have removed."""
    return [min(number, count) - 1 for number in numbers]


def component_choices(count: int) -> dict[str, str]:
    return {str(number): f"PC{number}" for number in range(1, min(count, MOST_OFFERED) + 1)}


def moved_spreads(analysis: TrackedAnalysis, components: Components, axes: list[int]) -> Vector:
    """The spread that a correlation biplot moves from its points to its arrows."""
    by_correlation = analysis.options.biplot_scaling == "correlation"
    return components.spreads[axes] if by_correlation else np.ones(len(axes))
