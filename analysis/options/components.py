"""Which components are kept, and how they are described."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator
from pydantic_core import PydanticCustomError

from pcascope.analysis.options.base import OptionGroup
from pcascope.analysis.options.inference import Rule

Measure = Literal["loadings", "structure", "weights", "contributions", "cos2", "index"]
RotationMethod = Literal["none", "varimax", "oblimin", "promax"]

LONGEST_NAME = 80
_NAMING = re.compile(r"\s*(?:[PR]C)?([1-9]\d{0,5})\s*=(.*)", re.ASCII | re.DOTALL | re.IGNORECASE)


def names_by_number(entries: Iterable[str]) -> dict[int, str]:
    """Read the option `name`. A later entry replaces an earlier one, and an empty one removes it."""
    names = {}
    for entry in entries:
        if not (match := _NAMING.fullmatch(entry)):
            raise PydanticCustomError("name", "Input should be a number and a name, such as 1=Wealth")
        names[int(match[1])] = " ".join(match[2].split())
    return {number: text for number, text in sorted(names.items()) if text}


class ComponentOptions(OptionGroup):
    keep: Rule | Annotated[int, Field(ge=1, le=100_000)] = "clear"
    """Components to keep: a number, or the rule that decides."""
    rotation: RotationMethod = "none"
    """Rotation of the kept components. With oblimin and promax they may correlate."""
    flip: tuple[PositiveInt, ...] = ()
    """The number of a component whose sign is reversed. With a rotation, it is the rotated one."""
    name: tuple[str, ...] = ()
    """A component's name, as N=TEXT."""
    scales: bool | None = None
    """Score the kept components as a questionnaire's scales, with Cronbach's alpha. Guessed."""
    index: PositiveInt | None = None
    """The number of a component to turn into an index, with ranks, 0 to 100 and groups."""
    index_groups: int = Field(5, ge=2, le=100)
    """Groups of equal size along the index: 5 for quintiles."""

    @field_validator("flip")
    @classmethod
    def _each_once(cls, numbers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(numbers)))

    @field_validator("name", mode="before")
    @classmethod
    def _from_mapping(cls, given: object) -> object:
        return [f"{number}={text}" for number, text in given.items()] if isinstance(given, Mapping) else given

    @field_validator("name")
    @classmethod
    def _one_name_each(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        names = names_by_number(entries)
        if any(len(text) > LONGEST_NAME for text in names.values()):
            raise PydanticCustomError("name", f"Input should have at most {LONGEST_NAME} characters")
        return tuple(f"{number}={text}" for number, text in names.items())


class ComponentView(OptionGroup):
    """What the page shows of the components. None of it changes a number."""

    component: PositiveInt = 1
    measure: Measure | None = None  # None shows loadings, or of spectra the weights
    by_source: bool = False
    naming: bool | None = None  # the boxes that name and flip; None shows them for a questionnaire
    loading_table: bool | None = None  # the table for a paper; None shows it for a questionnaire
