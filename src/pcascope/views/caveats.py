"""What the tabs say when the components that they show are noise."""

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


def if_nothing_is_real(analysis: TrackedAnalysis, consequence: str) -> object:
    """A sentence at every α at which no component passes, and nothing at the others."""
    tiers, text = analysis.so_far(TIERS), f"No component is real, so {consequence}. "
    return analysis.live.by("alpha", lambda alpha: "" if sum(tiers.counts(alpha)) else text) if tiers else ""
