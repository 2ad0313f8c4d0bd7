"""What the page shows of an analysis. None of it changes a number."""

from typing import Literal

from pydantic import Field, PositiveInt

from pcascope.analysis.options.components import ComponentView
from pcascope.analysis.options.figure_style import FigureStyle
from pcascope.analysis.options.observations import TabView

Outline = Literal["none", "hull", "ellipse", "confidence"]

# Colourings that are not a column.
NO_COLOUR = "(none)"
BY_CLUSTER = "(cluster)"
# Joins the rows of each subject or series that the tests allow for.
BY_DESIGN = "(design)"

MAX_ARROWS = 100


class View(TabView, ComponentView, FigureStyle):
    plot: Literal["plane", "space", "matrix"] = "plane"
    x: PositiveInt = 1
    y: PositiveInt = 2
    z: PositiveInt = 3
    biplot_scaling: Literal["distance", "correlation"] = "distance"
    colour: str | None = None  # None takes the table's own group
    symbol: str | None = None
    outline: Outline | None = None  # None suits the outline to the groups
    point_labels: bool | None = None  # None names the points of a small table
    join: str | None = None  # the column whose equal values are joined by a line
    arrows: int | None = Field(None, ge=0, le=MAX_ARROWS)  # None suits their number to the table
    arrow_length: float = Field(1, ge=0.1, le=10)
    supplementary: bool = False
    find: str | None = Field(None, max_length=200)
    zoom: tuple[float, ...] = Field((), max_length=4)  # left, right, bottom, top
    selected: tuple[PositiveInt, ...] = ()  # row numbers in the table, from 1

    log_scree: bool = False
