"""Which column colours the points, and how its groups look."""

import numpy as np

from pcascope.analysis.observations.grouping import FEW_VALUES, Categorical, Grouping, grouping
from pcascope.analysis.options.view import BY_CLUSTER, NO_COLOUR, Outline
from pcascope.analysis.pipeline.observations import CLUSTERS
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.reading.times import as_times
from pcascope.components.figures.points import Dates
from pcascope.views.tracking import TrackedAnalysis

_MOST_OUTLINED = 10
_ENOUGH_FOR_ELLIPSE = 15


def is_usable(analysis: TrackedAnalysis, name: str | None) -> bool:
    """Whether the table has this column, and the user has not set it aside."""
    return name in analysis.get(TABLE).positions and name not in analysis.options.exclude


def colour_name(analysis: TrackedAnalysis) -> str:
    for name in (analysis.options.colour, analysis.get(TABLE).guesses.group):
        if name and (name in (NO_COLOUR, BY_CLUSTER) or is_usable(analysis, name)):
            return name
    return NO_COLOUR


def column_groups(analysis: TrackedAnalysis, name: str | None) -> Grouping | None:
    prepared = analysis.get(PREPARATION).prepared
    if not prepared.has_rows:
        return None
    if name == BY_CLUSTER:
        clusters = analysis.with_number_kept().get(CLUSTERS)
        return Categorical("cluster", clusters.labels, tuple(str(at + 1) for at in range(clusters.count)))
    if name is None or not is_usable(analysis, name):
        return None
    table = analysis.get(TABLE)
    groups = grouping(table, name, prepared.rows, analysis.options)
    # A few dates are occasions, which are compared as groups. Many are a scale.
    if isinstance(groups, Categorical) and table.guesses.reasons.get(name) == "date":
        times = as_times(table, name) if len(np.unique(groups.codes)) > FEW_VALUES else None
        if times is not None and not np.isnan(times := times[prepared.rows]).all():
            return Dates(name, times - np.nanmin(times), groups)
    return groups


def outline_name(analysis: TrackedAnalysis) -> Outline:
    """The ellipse of a handful of points is huge, so by default small groups get hulls."""
    if analysis.options.outline:
        return analysis.options.outline
    groups = column_groups(analysis, colour_name(analysis))
    sizes = np.bincount(groups.codes + 1)[1:] if isinstance(groups, Categorical) else np.empty(0)
    if not 1 < np.count_nonzero(sizes) <= _MOST_OUTLINED:
        return "none"
    return "ellipse" if sizes[sizes > 0].min() >= _ENOUGH_FOR_ELLIPSE else "hull"
