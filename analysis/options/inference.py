"""How the components are tested."""

from typing import Literal

from pydantic import Field

from pcascope.analysis.options.base import OptionGroup

MAX_ALPHA = 0.25
USUAL_ALPHA = 0.05  # the default, and the level of whatever cannot follow the slider

Rule = Literal[
    "clear",
    "weaker",
    "permutation",
    "variance",
    "kaiser",
    "bootstrap_kaiser",
    "elbow",
    "broken_stick",
    "map",
    "bartlett",
    "information",
    "cross_validation",
]


Rows = Literal["independent", "repeated", "series"]


class Sampling(OptionGroup):
    rows: Rows | None = None
    """How the rows depend on each other: not at all, within a subject, or as a series. By default guessed."""
    permutations: int = Field(999, ge=19, le=9_999_999)
    """Number of shuffled tables."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seed of everything random."""


class Thresholds(OptionGroup):
    """These only select among results, so the browser applies them."""

    alpha: float = Field(USUAL_ALPHA, gt=0, le=MAX_ALPHA)
    """Significance level."""
    variance: float = Field(0.8, gt=0, le=1)
    """Share of the variance to reach."""
    cutoff: float = Field(0.4, ge=0, le=1)
    """Smallest loading that counts as large."""
