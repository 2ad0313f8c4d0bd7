"""Whether the groups differ: on the Groups tab, and in a sentence under the biplot."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.design import Design
from pcascope.analysis.groups.permanova import MOST_PAIRED_GROUPS, Comparison, Pair, TermTest
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.associations import described_by
from pcascope.analysis.options.figure_style import entries
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.groups import GROUPS, PAIRS, compared_column
from pcascope.analysis.pipeline.observations import observed
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.group_sentences import comparison_sentence, left_out_sentence
from pcascope.components.numbers import figures_of, p_text, starred
from pcascope.components.slots import Control, Shown, choice
from pcascope.components.widgets import button, content, table
from pcascope.views.tracking import Slots, TrackedAnalysis, panel


def column_control(analysis: TrackedAnalysis, chosen: str | None) -> Control:
    """A choice among the metadata."""
    names = [*described_by(analysis.get(TABLE), analysis.options), *([chosen] if chosen else [])]
    return choice(chosen, names, searched=True)


def is_in_time(design: Design) -> bool:
    return design.rows == "series" or design.times is not None


def shown_levels(analysis: TrackedAnalysis, column: str, levels: Sequence[str]) -> list[str]:
    """Groups by the names that the user gave them."""
    renamed = entries(analysis.options.group_name)
    return [renamed.get(f"{column}:{level}", level) for level in levels]


def _sentence(analysis: TrackedAnalysis, found: Comparison) -> object:
    if spread := found.dispersion:
        (widest,) = shown_levels(analysis, found.main.name, [spread.widest])
        found = replace(found, dispersion=replace(spread, widest=widest))
    design, removed = analysis.get(DESIGN), observed(analysis).removed
    columns = removed.columns if removed else ()
    return analysis.live.by("alpha", lambda alpha: comparison_sentence(found, design, columns, alpha))


@panel
def group_verdict(analysis: TrackedAnalysis) -> Slots:
    with suppress(InputError):  # the Groups tab says why there is no test
        if compared_column(analysis) and (found := analysis.so_far(GROUPS)):
            more = button("What differs", "change", {"tab": "groups"}, look="link inline")
            yield {"group-verdict-text": [_sentence(analysis, found), " ", more]}


def _offer_groups_in_names(analysis: TrackedAnalysis) -> None:
    """Where the reading has seen groups in the rows' names, the refusal for want of a column offers them."""
    for notice in analysis.get(TABLE).notices:
        if any("name_parts" in remedy.options for remedy in notice.remedies):
            raise InputError(f"No column of groups is chosen. {notice.text}", *notice.remedies)


@panel
def comparison(analysis: TrackedAnalysis) -> Slots:
    observed(analysis)
    column = compared_column(analysis)
    yield {"groups": column_control(analysis, column), "without-groups": Shown(column is None)}
    yield {"with-time": Shown(is_in_time(analysis.get(DESIGN)))}
    try:
        if column is None:
            _offer_groups_in_names(analysis)
        found = analysis.get(GROUPS)
    except InputError:
        # The fold holds the second factor, which may be the cause.
        second = Shown(analysis.options.second_factor is not None)
        yield {"with-scores": Shown(False), "with-groups": Shown(False), "with-details": second}
        raise
    yield dict.fromkeys(["with-scores", "with-groups", "with-details"], Shown(True))
    yield {"comparison-answer": [_sentence(analysis, found), " ", left_out_sentence(found)]}


@panel
def comparison_details(analysis: TrackedAnalysis) -> Slots:
    yield {"second_factor": column_control(analysis, analysis.options.second_factor)}
    with suppress(InputError):  # the card says why
        found = analysis.get(GROUPS)
        terms = _terms(found, analysis.options.second_factor)
        yield {"comparison-tables": [terms]}
        if len(found.groups) > MOST_PAIRED_GROUPS:
            too_many = html.P(f"Pairs are compared for up to {MOST_PAIRED_GROUPS} groups.", className="note")
            yield {"comparison-tables": [terms, too_many]}
        elif len(found.groups) > 2:
            yield {"comparison-tables": [terms, _pairs(analysis, analysis.get(PAIRS))]}


def _numbers(test: TermTest) -> tuple[str, str, str]:
    return f"{test.r2:.3f}", figures_of(test.f), p_text(test.chance.p)


def _terms(found: Comparison, second: str | None) -> Component:
    rows = [(test.name, test.freedom, *_numbers(test)) for test in found.terms]
    if spread := found.dispersion:
        rows.append(
            ("Unequal spread (PERMDISP)", len(found.groups) - 1, "", figures_of(spread.f), p_text(spread.p))
        )
    note = f"All variables, Euclidean distance, {found.rows:,} rows."
    if found.groups and not spread:
        note += " Spreads are not compared: that takes groups of three or more, and no drift in time."
    if second and second != found.main.name:
        note += " Each factor is tested after the other."
        note += " The rows do not allow every term to be tested." * (len(found.terms) < 3)
    listing = table(["Term", "df", "R²", "Pseudo-F", "p"], rows, "numbers")
    return html.Div([html.H3("PERMANOVA"), listing, html.P(note, className="note")])


def _pairs(analysis: TrackedAnalysis, pairs: Sequence[Pair]) -> Component:
    def row(pair: Pair) -> tuple[object, ...]:
        adjusted = starred(p_text(pair.q), pair.q, analysis.live)
        names = shown_levels(analysis, pair.test.name, [pair.first, pair.second])
        return (" – ".join(names), *_numbers(pair.test), content(adjusted))

    listing = table(["Pair", "R²", "Pseudo-F", "p", "Adjusted"], map(row, pairs), "numbers")
    return html.Div([html.H3("Each pair"), listing])
