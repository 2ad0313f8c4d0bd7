"""The design of the rows, with the controls that change it."""

from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.slots import Control, Shown
from pcascope.components.verdict import ROW_CHOICES
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_VARIABLES = 50  # offered as a subject or a time, after the columns that were set aside
_CONSEQUENCES = {
    "independent": "The tests take every row for independent evidence.",
    "repeated": "Repeated measures: the tests allow for {}.",
    "series": "Time series: the tests allow for the autocorrelation of {}.",
}


@panel
def design(analysis: TrackedAnalysis) -> Slots:
    options, table = analysis.options, analysis.get(TABLE)
    given = {"subject": options.subject, "time": options.time}
    names = [*table.guesses.roles, *table.names[:_MOST_VARIABLES], *filter(None, given.values())]
    columns = {name: name for name in names}

    def controls(dependent: bool) -> dict[str, object]:
        return {
            "rows": Control(options.rows or "", ROW_CHOICES),
            **{option: Control(name, columns) for option, name in given.items()},
            **{f"{option}-field": Shown(dependent or bool(name)) for option, name in given.items()},
        }

    yield controls(options.rows in ("repeated", "series"))
    if not analysis.get(PREPARATION).prepared.has_rows:
        raise InputError("The file holds correlations, so its rows are unknown and taken for independent.")
    found = analysis.get(DESIGN)
    answer = _CONSEQUENCES[found.rows].format("" if found.independent else found.allowance)
    yield controls(not found.independent) | {"design-answer": answer}
