"""The Overview tab's scree plot, p-values and notices."""

from dash import html

from pcascope.analysis.notices import InputError, Notice, counted
from pcascope.analysis.pipeline.notices import main_notices
from pcascope.analysis.pipeline.testing import TEST
from pcascope.components.figures import scree as figures
from pcascope.components.sentences import UNTESTED
from pcascope.components.widgets import notice_list
from pcascope.views.tracking import Slots, TrackedAnalysis, panel
from pcascope.views.verdict import evidence_so_far

_NOTICES_IN_VIEW = 3


@panel
def scree(analysis: TrackedAnalysis) -> Slots:
    yield {"scree": figures.scree(evidence_so_far(analysis), analysis.live)}


@panel
def pvalues(analysis: TrackedAnalysis) -> Slots:
    evidence = evidence_so_far(analysis)
    test = evidence.test or analysis.get(TEST)
    if not test.permutations:
        raise InputError(UNTESTED)
    yield {"pvalues": figures.p_values(evidence, test, analysis.options.permutations, analysis.live)}


@panel
def notices(analysis: TrackedAnalysis) -> Slots:
    """Warnings stand in the verdict."""
    found: list[Notice] = []
    yield {"notices": []}
    for notice in main_notices(analysis):
        if notice.level == "info":
            found.append(notice)
            shown = notice_list(found)
            if len(found) > _NOTICES_IN_VIEW and analysis.options.tab == "overview":
                rest = shown[_NOTICES_IN_VIEW - 1 :]
                more = html.Details(
                    [html.Summary(counted(len(rest), "more notice")), *rest], className="more"
                )
                shown = [*shown[: _NOTICES_IN_VIEW - 1], more]
            yield {"notices": shown}
