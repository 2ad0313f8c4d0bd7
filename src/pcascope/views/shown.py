"""The components and the variables as the user has set them, for every panel."""

from collections.abc import Sequence

from pcascope.analysis.options.figure_style import entries
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.variables.components import Components
from pcascope.components.figures.styling import new_name
from pcascope.views.tracking import TrackedAnalysis


def shown_components(analysis: TrackedAnalysis) -> Components:
    """A panel that asks here is drawn again for a new threshold only if that changes what is rotated."""
    settled = analysis.options.rotation == "none" or isinstance(analysis.options.keep, int)
    return components_of(analysis if settled else analysis.with_number_kept())


def shown_names(analysis: TrackedAnalysis, variables: Sequence[str]) -> tuple[str, ...]:
    """For sentences and tables. Figures are given the file's names, and rename them by themselves."""
    renamed = entries(analysis.options.rename)
    return tuple(new_name(name, renamed) for name in variables) if renamed else tuple(variables)
