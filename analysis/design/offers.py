"""Other analyses that suit dependent rows."""

from collections.abc import Iterator

from pcascope.analysis.design.description import Design
from pcascope.analysis.notices import Notice, Remedy

_FEWEST_MEANS = 5


def offers(design: Design, *, averaged: bool) -> Iterator[Notice]:
    if design.drifts:
        subject = design.subject if len(design.lengths) > 1 else None
        changes = {"changes": True, "rows": "series", "time": design.time, "subject": subject}
        yield Notice(
            "The series drift, and unrelated drifts often look alike, so their levels can show little. "
            "What the variables share is clearer in their changes from one row to the next.",
            (Remedy("Analyse the changes", changes),),
            "warning",
        )
    elif (
        design.subject
        and not averaged
        and not (design.time or design.rows == "series")
        and len(design.lengths) >= _FEWEST_MEANS
    ):
        yield Notice(
            f"The tests allow for {design.allowance}. If these only repeat one measurement, their "
            "averages give a simpler plot.",
            (
                Remedy(
                    "Average the replicates", {"average_by": design.subject, "rows": None, "subject": None}
                ),
            ),
        )
