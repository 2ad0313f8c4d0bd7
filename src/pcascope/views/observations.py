"""The Observations tab: outliers and new rows."""

from collections.abc import Callable, Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.notices import counted, listed
from pcascope.analysis.observations.discoveries import adjusted
from pcascope.analysis.observations.grouping import row_labels
from pcascope.analysis.observations.outliers import Outliers, contributions, reasons
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.analysis.pipeline.fitting import fitted
from pcascope.analysis.pipeline.observations import OUTLIERS, PROJECTION, observed
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures import observations as figures
from pcascope.components.widgets import (
    button,
    chip,
    content,
    export_button,
    hint,
    notice_list,
    rounded,
    table,
    toolbar,
)
from pcascope.views.caveats import if_nothing_is_real
from pcascope.views.colouring import colour_name, column_groups
from pcascope.views.points import among, point_set, positions_of, row_title
from pcascope.views.shown import shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_OUTLIERS_LISTED, _NEW_ROWS_LISTED = 5, 10
_MOST_POINTS = 50_000


def _described(analysis: TrackedAnalysis, matrix: Matrix, found: Outliers, rows: Indices) -> list[list[str]]:
    """For each of these rows, its distances and the variables behind them."""
    prepared, fit = fitted(analysis)
    causes = reasons(matrix, rows, fit, found, shown_names(analysis, prepared.variables))
    return [
        [*(rounded(each.values[row], 3) for each in found.distances.values()), cause]
        for row, cause in zip(rows, causes, strict=True)
    ]


def _listing(head: Sequence[str], rows: Sequence[Sequence[object]], more: int, file: str) -> list[Component]:
    rest = [html.P(f"And {more:,} more, in {file}.", className="note")] if more > 0 else []
    return [table(head, rows), *rest] if rows else []


@panel
def outliers(analysis: TrackedAnalysis) -> Slots:
    found, prepared = analysis.with_number_kept().get(OUTLIERS), observed(analysis)
    selected, order = positions_of(analysis, analysis.options.selected), found.worst_first()
    colour = column_groups(analysis, colour_name(analysis))
    points = point_set(analysis, figures.outlier_points(found), colour, most=_MOST_POINTS, also=selected)
    q_values = np.sort(found.q_values)
    wild = np.array(analysis.get(PREPARATION).wild_rows, dtype=np.intp)

    def count(alpha: float) -> int:
        return int(np.searchsorted(q_values, alpha, "right"))

    def answer(alpha: float) -> str:
        outlying, among_all = count(alpha), f"among {counted(len(order), 'row')}"
        missed = [str(row + 1) for row in prepared.rows[wild[found.q_values[wild] > alpha]]]
        if not missed:
            return f"{counted(outlying, 'outlier') if outlying else 'No outliers'} {among_all}."
        # The verdict warns of these rows, so "no outliers" would contradict it.
        who = f"Rows {listed(missed)} dwarf" if missed[1:] else f"Row {missed[0]} dwarfs"
        return (
            f"{who} the others. Such rows pull the components towards them and can escape this test, "
            f"which marks {counted(outlying, 'outlier') if outlying else 'none'} {among_all}."
        )

    def listing(outlying: int) -> list[Component]:
        worst = order[found.q_values[order] <= q_values[outlying - 1]][: min(outlying, _OUTLIERS_LISTED)]
        labels = row_labels(analysis.get(TABLE), analysis.options, prepared.rows[worst])
        details = _described(analysis, prepared.matrix, found, worst)
        rows = [(label, *cells) for label, cells in zip(labels, details, strict=True)]
        return _listing(
            ["Worst first", *found.distances, "Because"], rows, outlying - len(rows), "scores.csv"
        )

    far_out = adjusted(found.p_values)
    spared = far_out < np.minimum(found.q_values, MAX_ALPHA)  # few, so that each α is quick
    spared[wild] = False
    far_out, doubted = far_out[spared], found.q_values[spared]

    def excused(alpha: float) -> str:
        rows = int(np.count_nonzero((far_out <= alpha) & (doubted > alpha)))
        return f" Long tails explain {counted(rows, 'row')} far beyond the lines." if rows else ""

    note = "Outliers are ringed. About α of ordinary rows pass each line by chance."
    note += "" if found.q else " The kept components leave nothing over, so Q is undefined."
    if len(points.drawn) < len(order):
        note += f" The plot shows a sample of {len(points.drawn):,} that keeps the extremes."
    yield {
        "outlier-answer": [analysis.live.by("alpha", answer), analysis.live.by("alpha", excused)],
        "outlier-map": figures.outlier_map(found, points, among(points, selected), analysis.live),
        "outlier-note": [if_nothing_is_real(analysis, "T² says little, and Q says most"), note],
        "outlier-list": analysis.live.by("alpha", count, listing),
    }


@panel
def blame(analysis: TrackedAnalysis) -> Slots:
    found, (prepared, fit) = analysis.with_number_kept().get(OUTLIERS), fitted(analysis)
    selected = positions_of(analysis, analysis.options.selected)
    position = selected[0] if len(selected) == 1 else found.worst_first()[0]
    row = prepared.rows[[position]]
    distances = [f"{name} = {rounded(each.values[position], 3)}" for name, each in found.distances.items()]
    wild = position in analysis.get(PREPARATION).wild_rows

    def status(alpha: float) -> str:
        outlying = found.q_values[position] <= alpha
        if wild and not outlying:
            return " It dwarfs the others."
        if len(selected) == 1:
            return " It is an outlier." if outlying else " It is no outlier."
        return f" It is the most extreme row{'' if outlying else ', but no outlier'}."

    which = [
        analysis.live.by("alpha", status),
        "" if len(selected) == 1 else hint(" Click a point for another."),
    ]
    exclude = button("Exclude it", "edit", {"add": {"drop_rows": [int(row[0]) + 1]}}, look="link inline")
    label = html.Strong(row_title(analysis, row))
    parts = contributions(prepared.matrix[position], fit, found.kept)
    yield {
        "blame-answer": [label, f" has {' and '.join(distances)}.", *which, " ", exclude],
        "blame-bars": figures.blame_bars(prepared.variables, parts),
    }


def second_table_chip(analysis: TrackedAnalysis) -> Component:
    name = analysis.source(analysis.options.project).name
    return chip(name, {"options": {"project": None}}, title="Remove this table")


@panel
def projection(analysis: TrackedAnalysis) -> Slots:
    observed(analysis)
    if not analysis.options.project:
        invitation = "Add a table with the same columns to see whether its rows fit."
        yield {"projection-body": html.P(invitation, className="details")}
        return
    yield {"projection-body": toolbar(second_table_chip(analysis))}
    found, live = analysis.with_number_kept().get(PROJECTION), analysis.live
    judged, p_values = found.outliers, np.sort(found.outliers.p_values)

    def answer(alpha: float) -> str:
        misfits = int(np.searchsorted(p_values, alpha))
        return (
            f"{misfits:,} of {counted(len(p_values), 'new row')} {'does' if misfits == 1 else 'do'} not fit. "
            f"Of rows like this table's, about {100 * alpha:g}% would not."
        )

    def verdict(row: int, cause: str) -> list[object]:
        def saying(fits: str, does_not: str) -> Callable[[float], str]:
            return lambda alpha: fits if judged.p_values[row] >= alpha else does_not

        return [live.by("alpha", saying(*words)) for words in (("fits", "does not fit"), ("", cause))]

    worst = judged.worst_first()[:_NEW_ROWS_LISTED]
    rows = [
        (found.labels[row], *distances, *verdict(row, cause))
        for row, (*distances, cause) in zip(
            worst, _described(analysis, found.matrix, judged, worst), strict=True
        )
    ]
    head = ["Worst first", *judged.distances, "Verdict", "Because"]
    tools = toolbar(
        second_table_chip(analysis),
        button("See them in the biplot", "change", {"tab": "overview", "plot": "plane"}),
        export_button("Scores and verdicts", "projected.csv"),
    )
    sentence = html.P(content(live.by("alpha", answer)), className="answer")
    yield {
        "projection-body": [tools, sentence, *notice_list(found.notices)],
        "projection-map": figures.projection_map(found, analysis.with_number_kept().get(OUTLIERS), live),
        "projection-list": _listing(head, rows, len(p_values) - len(rows), "the download"),
    }
