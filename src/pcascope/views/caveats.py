"""Which of the components that the Variables tab describes are noise."""

from collections.abc import Callable, Iterable

from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.analysis.retention import Tiers
from pcascope.views.caption import noise_axes
from pcascope.views.tracking import TrackedAnalysis


def tested_tiers(analysis: TrackedAnalysis) -> Tiers | None:
    """None while the tests run, and for a matrix without a sample size, which cannot be tested."""
    tiers = analysis.so_far(TIERS)
    return tiers if tiers and analysis.get(TEST).permutations else None


def noise_among(analysis: TrackedAnalysis, positions: Iterable[int]) -> Callable[[float], list[int]]:
    """Those of the components that are known to be noise at an α."""
    tiers = analysis.so_far(TIERS)
    return noise_axes(analysis, list(positions), tiers) if tiers else lambda _: []


def if_noise(analysis: TrackedAnalysis, position: int, warning: str) -> object:
    """The warning, at every α at which the component at this position is noise."""
    return analysis.live.by(
        "alpha", noise_among(analysis, [position]), lambda noise: warning if noise else ""
    )
