"""Values that the browser fills in, so that thresholds and the theme need no request.

Python says what every slider position means, and assets/figures/resolve.js only looks it up.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from pcascope.analysis.arrays import Vector
from pcascope.analysis.options.inference import MAX_ALPHA, Thresholds

T = TypeVar("T")
Threshold = Literal["alpha", "variance", "cutoff"]
Column = NDArray[np.generic] | Sequence[str]

STOPS: dict[Threshold, list[float]] = {
    "alpha": [step / 1000 for step in range(1, round(MAX_ALPHA * 1000) + 1)],
    "variance": [step / 100 for step in range(1, 101)],
    "cutoff": [step / 100 for step in range(101)],
}


@dataclass(frozen=True)
class Ink:
    """A colour of the current theme."""

    name: str


@dataclass(frozen=True)
class Lookup:
    """values[i] holds from breaks[i] up to the next break."""

    by: Threshold
    breaks: list[float]
    values: list[object]
    current: object


@dataclass(frozen=True)
class Significant:
    """A column that reads "yes" where a p-value is at most α."""

    p_values: Vector


@dataclass(frozen=True)
class Rows:
    """Records, sent as columns. With a threshold, only those whose key passes it are shown.

    A key passes α by being at most α, and the cut-off by being at least the cut-off.
    """

    columns: Mapping[str, Column | Significant]
    by: Literal["alpha", "cutoff"] | None = None
    key: str = "key"


@dataclass(frozen=True)
class Live:
    thresholds: Thresholds

    def by(
        self, threshold: Threshold, key: Callable[[float], T], show: Callable[[T], object] = lambda key: key
    ) -> Lookup:
        """What to show at each position of a slider. It is built once per run of equal keys."""
        now: float = getattr(self.thresholds, threshold)
        breaks: list[float] = []
        keys: list[T] = []
        for stop in sorted({*STOPS[threshold], now}):
            found = key(stop)
            if not keys or found != keys[-1]:
                breaks.append(stop)
                keys.append(found)
        values = [show(found) for found in keys]
        return Lookup(threshold, breaks, values, values[int(np.searchsorted(breaks, now, "right")) - 1])

    def text(self, threshold: Threshold, template: str) -> Lookup:
        """The threshold itself, formatted."""
        return self.by(threshold, template.format)
