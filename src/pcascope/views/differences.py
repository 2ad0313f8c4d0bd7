"""The Groups tab: in which components and variables the groups differ."""

from contextlib import suppress

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.design.columns import numbers_of
from pcascope.analysis.groups.differences import Differences
from pcascope.analysis.notices import InputError, counted
from pcascope.analysis.observations.associations import described_by
from pcascope.analysis.observations.grouping import Categorical, Grouping, label_column, row_labels
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.groups import DIFFERENCES, question_of
from pcascope.analysis.pipeline.observations import observed
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.components.figures import groups as figures
from pcascope.components.figures.heat_map import clustered_map
from pcascope.components.figures.palette import MOST_IN_LEGEND, palette
from pcascope.components.figures.text import Name, literal, short
from pcascope.components.slots import Figure, choice
from pcascope.components.widgets import rounded
from pcascope.views.caveats import if_nothing_is_real
from pcascope.views.colouring import colour_name, column_groups
from pcascope.views.groups import is_in_time
from pcascope.views.points import point_set
from pcascope.views.shown import shown_components
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_POINTS = 2_000
_MOST_BOXED, _MOST_STACKED = 10, 4  # components
_MOST_BARS = 12
_MAPPED_ROWS, _MAPPED_VARIABLES, _MAPPED_COLUMNS = 120, 30, 4


def _by_column(
    analysis: TrackedAnalysis, title: str, column: Grouping, values: Matrix, names: list[str], unit: str
) -> Figure:
    """Boxes for groups, and a scatter plot for a number."""
    if isinstance(column, Categorical):
        rows = point_set(analysis, np.column_stack([column.codes, values[:, 0]]), column, most=_MOST_POINTS)
        return figures.boxes(title, rows, values, names, unit)
    points = np.column_stack([np.nan_to_num(column.values), values[:, 0]])
    rows, x_axis = (
        point_set(analysis, points, None, most=_MOST_POINTS),
        {"title": {"text": short(column.name)}},
    )
    return figures.against(
        title, rows, column.values, x_axis, values[:, :_MOST_STACKED], names[:_MOST_STACKED]
    )


def _kept_scores(analysis: TrackedAnalysis, most: int) -> tuple[Matrix, list[str]]:
    components = shown_components(analysis)
    scores = components.scores(observed(analysis).matrix, min(analysis.number_kept(), most))
    return scores, [Name(title, 18, is_column=False) for title in components.titles[: scores.shape[1]]]


@panel
def group_scores(analysis: TrackedAnalysis) -> Slots:
    with suppress(InputError):  # the first card says why
        column, (scores, names) = question_of(analysis).column, _kept_scores(analysis, _MOST_BOXED)
        unit = names[0] if len(names) == 1 else "Score"
        yield {
            "group-scores-note": if_nothing_is_real(analysis, "these scores are mostly noise"),
            "group-scores-plot": _by_column(analysis, "Scores by group", column, scores, names, unit),
        }


def _years(analysis: TrackedAnalysis) -> Vector | None:
    """The rows' labels, if these are rising years, as in a table that had one column for each."""
    table = analysis.get(TABLE)
    if not (label := label_column(table, analysis.options)):
        return None
    numbers = numbers_of(table, label, observed(analysis).rows)
    return numbers if (np.diff(numbers) > 0).all() and 1700 <= numbers[0] < numbers[-1] <= 2200 else None


@panel
def scores_in_time(analysis: TrackedAnalysis) -> Slots:
    if not is_in_time(design := analysis.get(DESIGN)):
        return
    scores, names = _kept_scores(analysis, _MOST_STACKED)
    times = (observed(analysis).rows + 1).astype(float) if design.times is None else design.times
    x_axis: dict[str, object] = {"title": {"text": short(design.time) if design.time else "Row"}}
    if design.times is None and (years := _years(analysis)) is not None:
        times, x_axis = years, {"title": {"text": "Year"}}
    if design.time in analysis.get(TABLE).levels:  # Plotly counts dates in milliseconds
        times, x_axis["type"] = times * 1000, "date"
    colour = column_groups(analysis, colour_name(analysis))
    rows = point_set(analysis, np.column_stack([times, scores[:, 0]]), colour, most=_MOST_POINTS)
    yield {"scores-in-time": figures.against("Scores in time", rows, times, x_axis, scores, names, design)}


def _found(analysis: TrackedAnalysis) -> tuple[Differences, Grouping, list[str]]:
    """With the column, and the names of the groups compared."""
    found, question = analysis.get(DIFFERENCES), question_of(analysis)
    column = question.column
    if not isinstance(column, Categorical):
        return found, column, []
    colours = palette(column, analysis.options)
    return found, column, [colours[code].name for code in question.codes]


@panel
def differences(analysis: TrackedAnalysis) -> Slots:
    with suppress(InputError):
        (found, _, groups), variables = _found(analysis), observed(analysis).variables
        top, q_values = found.order[:_MOST_BARS], np.sort(found.q_values)
        effects, title = found.effects[top], "Correlation"
        if len(groups) == 2:  # by the measure that ranks them
            unscaled = observed(analysis).scale == "none"
            effects = (found.differences[top] if unscaled else effects) * np.where(found.highest[top], 1, -1)
            measure = "Difference" if unscaled else "Cohen's d"
            title = f"{measure}: {literal(groups[1])} minus {literal(groups[0])}"
        elif groups:
            effects, title = found.explained[top], "Share explained (η²)"

        def answer(alpha: float) -> str:
            count = int(np.searchsorted(q_values, alpha, "right"))
            if not count:
                return "No single variable differs beyond chance."
            verb = ("differ" if groups else "change") + "s" * (count == 1)
            return f"{count:,} of {counted(len(variables), 'variable')} {verb}."

        names = [variables[at] for at in top]
        yield {
            "difference-answer": analysis.live.by("alpha", answer),
            "difference-bars": figures.difference_bars(found, top, names, title, effects, analysis.live),
            "difference-note": analysis.live.by(
                "alpha", lambda alpha: "Grey bars may be chance." if found.q_values[top].max() > alpha else ""
            ),
        }


@panel
def one_variable(analysis: TrackedAnalysis) -> Slots:
    with suppress(InputError):
        (found, column, groups), prepared = _found(analysis), observed(analysis)
        variables, chosen = prepared.variables, analysis.options.variable_shown
        at = variables.index(chosen) if chosen in variables else int(found.order[0])
        if groups:
            size = (
                f"{rounded(found.differences[at], 3)} higher in {groups[found.highest[at]]} than "
                f"{groups[found.lowest[at]]} (d = {found.effects[at]:.2f}, "
            )
        else:
            size = f"It changes by {found.differences[at]:+.3g} per unit (r = {found.effects[at]:.2f}, "
        values, name = prepared.matrix[:, [at]] * prepared.divisors[at], variables[at]
        centred = "less its mean" if not prepared.removed else "after the removal"
        plain = analysis.options.transform == "none" and not prepared.removed and not prepared.dummies[at]
        if plain and prepared.origin is None and prepared.correlation != "spearman":
            values = values + np.nanmean(analysis.get(TABLE).column(name)[prepared.rows] - values[:, 0])
            centred = ""
        ranked = (variables[each] for each in found.order.tolist())
        yield {
            "variable_shown": choice(name, ranked, searched=True),
            "one-variable-answer": [
                f"{size}q = {found.q_values[at]:.2g}).",
                analysis.live.by(
                    "alpha", lambda alpha: " That may be chance." * int(found.q_values[at] > alpha)
                ),
                centred and f" The plot shows it as prepared, {centred}.",
            ],
            "one-variable-plot": _by_column(analysis, "One variable", column, values, [name], short(name)),
        }


@panel
def heat_map(analysis: TrackedAnalysis) -> Slots:
    prepared, table, options = observed(analysis), analysis.get(TABLE), analysis.options
    # Variables picked for their differences would split even noise into the groups.
    held = np.square(analysis.get(FIT).weights[:, : analysis.number_kept()])
    ranking = np.argsort(-held @ analysis.get(FIT).eigenvalues[: held.shape[1]], kind="stable")
    which, first = "that the kept components hold most of", []
    with suppress(InputError):
        found, first = analysis.get(DIFFERENCES), [question_of(analysis).column.name]
        if np.count_nonzero(differing := found.q_values[found.order] <= options.alpha) > 1:
            ranking, which = found.order[differing], f"that differ most with “{first[0]}”"
    top, rows = ranking[:_MAPPED_VARIABLES], sample_rows(len(prepared.rows), _MAPPED_ROWS)
    values = prepared.matrix[:, top]
    columns = (
        column_groups(analysis, name) for name in dict.fromkeys([*first, *described_by(table, options)])
    )
    bars = [
        palette(each, options)
        for each in columns
        if isinstance(each, Categorical) and 1 < len(each.levels) <= MOST_IN_LEGEND
    ]
    labels, names = row_labels(table, options, prepared.rows[rows]), [prepared.variables[at] for at in top]
    sample = f" in {len(rows)} random rows" if len(rows) < len(prepared.rows) else ""
    yield {
        "heat-map-plot": clustered_map(
            values[rows] / values.std(axis=0, ddof=1), labels, names, bars[:_MAPPED_COLUMNS], rows
        ),
        "heat-map-note": [
            if_nothing_is_real(analysis, "any blocks here may be chance"),
            f"The {len(top)} variables {which}{sample}, in standard deviations from their means. "
            "Both sides are ordered by Ward's method.",
        ],
    }
