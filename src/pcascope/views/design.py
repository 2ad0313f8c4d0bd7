"""The design of the rows, with the controls that change it."""

from pcascope.analysis.options.inference import Rows
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.slots import Control, Shown, choice
from pcascope.components.verdict import row_choices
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
    columns = [*table.guesses.roles, *table.names[:_MOST_VARIABLES], *filter(None, given.values())]

    def controls(rows: Rows | None, **named: str | None) -> dict[str, object]:
        dependent = rows in ("repeated", "series")
        return {
            "rows": Control(rows or "", row_choices(None if options.rows else rows)),
            **{option: choice(name, columns) for option, name in named.items()},
            **{f"{option}-field": Shown(dependent or bool(name)) for option, name in given.items()},
        }

    yield controls(options.rows, **given)
    yield {"design-card": Shown(analysis.get(PREPARATION).prepared.has_rows)}
    found = analysis.get(DESIGN)
    answer = _CONSEQUENCES[found.rows].format("" if found.independent else found.allowance)
    shown = {option: name or getattr(found, option) for option, name in given.items()}
    columns += filter(None, shown.values())
    yield controls(options.rows or found.rows, **shown) | {"design-answer": answer}
