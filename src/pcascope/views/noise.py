"""What the tabs about the rows say when the components that they show are noise."""

from pcascope.analysis.pipeline.testing import TIERS
from pcascope.views.tracking import TrackedAnalysis


def if_nothing_is_real(analysis: TrackedAnalysis, consequence: str) -> object:
    """A sentence at every α at which no component passes, and nothing at the others."""
    tiers, text = analysis.so_far(TIERS), f"No component is real, so {consequence}. "
    return analysis.live.by("alpha", lambda alpha: "" if sum(tiers.counts(alpha)) else text) if tiers else ""
