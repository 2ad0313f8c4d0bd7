"""The Predict tab."""

from collections.abc import Iterator
from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import Notice, Remedy, counted, listed
from pcascope.analysis.observations.prediction import target_column
from pcascope.analysis.observations.projection import Projection
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.notices import has_target
from pcascope.analysis.pipeline.observations import PREDICTIONS, PROJECTION, VALIDATION, observed
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures.prediction import (
    confusion_matrix,
    observed_against_predicted,
    performance_chart,
)
from pcascope.components.numbers import score_text
from pcascope.components.sentences import allowing_for
from pcascope.components.slots import choice
from pcascope.components.widgets import aligned, button, export_button, notice_list, rounded, table, toolbar
from pcascope.views.caveats import if_nothing_is_real
from pcascope.views.groups import shown_levels
from pcascope.views.observations import second_table_chip
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_LISTED = 10


def _clearing(analysis: TrackedAnalysis, target: str) -> Component:
    """A target that was guessed from its name would come back unless it gets another role."""
    guessed = analysis.get(TABLE).guesses.roles
    roles = {name: "metadata" for name, role in guessed.items() if role == "target"}
    edit = {"options": {"target": None}, "roles": roles}
    return button("Clear the target", "edit", edit, look="link inline", title=f"Stop predicting {target}")


def _unused_text(analysis: TrackedAnalysis) -> Iterator[Notice]:
    """Without this, "all variables" would seem to include the columns of text."""
    for notice in analysis.get(PREPARATION).notices:
        for remedy in notice.remedies:
            if text := [name for name, role in remedy.roles.items() if role == "category"]:
                yield Notice(f"The models do not use the text in {listed(text, 3)}.", (remedy,))


@panel
def performance(analysis: TrackedAnalysis) -> Slots:
    observed(analysis)
    names, target = analysis.get(TABLE).names, target_column(analysis.get(TABLE), analysis.options)
    yield {"target": choice(target, names, searched=True)}
    if target is None:
        yield {"performance-answer": "Choose the column to predict. It then stays out of the PCA."}
        return
    yield {"target-tools": _clearing(analysis, target)}
    found, design = analysis.with_number_kept().get(VALIDATION), analysis.get(DESIGN)
    if found.levels:
        found = replace(found, levels=tuple(shown_levels(analysis, target, found.levels)))
    verb = "predicts it" if found.beats_baseline else "does not clearly beat guessing"
    error = "" if found.best.rmse is None else f" Its typical error (RMSE) is {rounded(found.best.rmse, 4)}."
    best, baseline = (score_text(each.score, found.metric) for each in (found.best, found.baseline))
    yield {
        "performance-answer": f"The {found.best.learner.name} {verb}: {found.metric} {best}, against "
        f"{baseline} for always giving the same answer.{error}",
        "performance-advice": notice_list([*found.notices, *_unused_text(analysis)]),
        "performance-chart": performance_chart(found),
        "performance-errors": confusion_matrix(found) if found.levels else observed_against_predicted(found),
        "performance-note": [
            if_nothing_is_real(analysis, "the kept one is unlikely to predict anything"),
            f"{counted(found.folds, 'fold')} tested {found.rows:,} rows{allowing_for(design)}. ",
            "Bars are one standard error.",
        ],
    }


@panel
def predictions(analysis: TrackedAnalysis) -> Slots:
    chips = [second_table_chip(analysis)] if analysis.options.project else []
    if not chips or not has_target(analysis):
        invitation = "Choose a target, and add a table with the same columns to predict it there."
        yield {"predictions-body": [toolbar(*chips), html.P(invitation, className="details")]}
        return
    yield {"predictions-body": toolbar(*chips)}
    new = analysis.with_number_kept().get(PROJECTION)
    found = analysis.with_number_kept().get(PREDICTIONS)
    doubts = [*new.notices, *_doubts(analysis, new)]
    first = found.cells()[:_LISTED]
    numbers = [cell for cell in first if not isinstance(cell, str)]
    cells = aligned(numbers, 5) if numbers else first
    download = export_button("Download all", "predictions.csv", "primary")
    body = [
        toolbar(*chips, download),
        html.P(f"{counted(len(found.values), 'prediction')} from the {found.model}.", className="answer"),
        *notice_list(doubts),
        table(["First rows", found.target], zip(new.labels, cells, strict=False), "numbers"),
        *notice_list(found.notices),
    ]
    yield {"predictions-body": html.Div(body, className="stack")}


def _doubts(analysis: TrackedAnalysis, new: Projection) -> Iterator[Notice]:
    if not analysis.with_number_kept().get(VALIDATION).beats_baseline:
        yield Notice("This model does not clearly beat guessing.", level="warning")
    if unlike := int(new.outliers.flagged(analysis.options.alpha).sum()):
        text = f"Take care with {counted(unlike, 'row')} unlike those that the model learned from."
        yield Notice(text, (Remedy("See which", {"tab": "observations"}),))
