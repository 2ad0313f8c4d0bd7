"""The Predict tab."""

from collections.abc import Iterator

from dash import html

from pcascope.analysis.notices import Notice, counted, listed
from pcascope.analysis.observations.prediction import Performance, Validation
from pcascope.analysis.pipeline.observations import PREDICTIONS, PROJECTION, VALIDATION
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing import resolve_roles
from pcascope.components.figures.prediction import performance_chart
from pcascope.components.slots import Control
from pcascope.components.widgets import aligned, export_button, notice_list, rounded, table, toolbar
from pcascope.views.observations import second_table_chip
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_LISTED = 10


def target_of(analysis: TrackedAnalysis) -> str | None:
    roles = resolve_roles(analysis.get(TABLE), analysis.options)
    return next((name for name, role in roles.items() if role == "target"), None)


def _score(validation: Validation, performance: Performance) -> str:
    return f"{performance.score:.1%}" if validation.metric == "accuracy" else f"{performance.score:z.2f}"


def _unused_text(analysis: TrackedAnalysis) -> Iterator[Notice]:
    """Without this, "all variables" would seem to include the columns of text."""
    for notice in analysis.get(PREPARATION).notices:
        for remedy in notice.remedies:
            if text := [name for name, role in remedy.roles.items() if role == "category"]:
                yield Notice(f"The models do not use the text in {listed(text, 3)}.", (remedy,))


@panel
def performance(analysis: TrackedAnalysis) -> Slots:
    names, target = analysis.get(TABLE).names, target_of(analysis)
    yield {"target": Control(target, dict(zip(names, names, strict=True)), searched=True)}
    if target is None:
        yield {"performance-answer": "Choose the column to predict. It then stays out of the PCA."}
        return
    found = analysis.with_number_kept().get(VALIDATION)
    lead = (
        f"Best is the {found.best.learner.name}"
        if found.beats_baseline
        else "No model clearly beats the baseline"
    )
    rmse = found.best.rmse if found.beats_baseline else None
    error = f" Its typical error is {rounded(rmse, 4)}." if rmse else ""
    yield {
        "performance-answer": f"{lead}: {found.metric} {_score(found, found.best)}, against "
        f"{_score(found, found.baseline)} for always giving the same answer.{error}",
        "performance-advice": notice_list(_unused_text(analysis)),
        "performance-chart": performance_chart(found),
        "performance-notes": [
            html.P(
                f"{found.folds} folds of {found.rows:,} rows. Bars are one standard error.", className="note"
            ),
            *notice_list(found.notices),
        ],
    }


@panel
def predictions(analysis: TrackedAnalysis) -> Slots:
    chips = [second_table_chip(analysis)] if analysis.options.project else []
    if not chips or target_of(analysis) is None:
        invitation = "Choose a target, and add a table with the same columns to predict it there."
        yield {"predictions-body": [toolbar(*chips), html.P(invitation, className="details")]}
        return
    yield {"predictions-body": toolbar(*chips)}
    found, labels = (
        analysis.with_number_kept().get(PREDICTIONS),
        analysis.with_number_kept().get(PROJECTION).labels,
    )
    first = found.cells()[:_LISTED]
    numbers = [cell for cell in first if not isinstance(cell, str)]
    cells = aligned(numbers, 5) if numbers else first
    download = export_button("Download all", "predictions.csv", "primary")
    body = [
        toolbar(*chips, download),
        html.P(f"{counted(len(found.values), 'prediction')} from the {found.model}.", className="answer"),
        table(["First rows", found.target], zip(labels, cells, strict=False), "numbers"),
        *notice_list(found.notices),
    ]
    yield {"predictions-body": html.Div(body, className="stack")}
