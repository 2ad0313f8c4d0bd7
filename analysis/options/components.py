"""Which components are kept, and how they are described."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from pcascope.analysis.options.base import OptionGroup
from pcascope.analysis.options.inference import Rule

Measure = Literal["loadings", "weights", "contributions", "cos2", "index"]


class ComponentOptions(OptionGroup):
    keep: Rule | Annotated[int, Field(ge=1, le=100_000)] = "clear"
    """Components to keep: a number, or the rule that decides."""
    rotation: Literal["none", "varimax"] = "none"
    """Rotation of the kept components' loadings."""


class ComponentView(OptionGroup):
    """What the page shows of the components. None of it changes a number."""

    component: PositiveInt = 1
    measure: Measure = "loadings"
    by_source: bool = False
