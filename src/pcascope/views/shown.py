"""The components that every panel shows."""

from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.variables.components import Components
from pcascope.views.tracking import TrackedAnalysis


def shown_components(analysis: TrackedAnalysis) -> Components:
    """A panel that asks here is drawn again for a new threshold only if that changes what is rotated."""
    return components_of(analysis if analysis.options.rotation == "none" else analysis.with_number_kept())
