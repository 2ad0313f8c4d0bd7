"""The answer, in plain words."""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.pca import Fit
from pcascope.analysis.retention import Tiers
from pcascope.components.live import Live
from pcascope.components.sentences import (
    Allowance,
    Standing,
    consequence,
    doubt_sentence,
    finding,
    standing,
    variance_sentence,
    weaker_sentence,
)
from pcascope.components.widgets import acting, button, content

_ROWS = {
    "independent": "Independent",
    "repeated": "Repeated within subjects",
    "series": "A series in time",
}


def row_choices(guessed: str | None) -> dict[str, str]:
    """Of the control that says how the rows are related."""
    if guessed:
        return _ROWS | {guessed: f"{_ROWS[guessed]} (guessed)"}
    return {"": "Guess from the table", **_ROWS}


def verdict(
    fit: Fit,
    test: PermutationTest,
    tiers: Tiers | None,
    live: Live,
    *,
    allowed: Allowance,
    running: bool,
    keep: object,
    more: int | None,
    rows: str | None,
    guessed: bool,
) -> list[Component]:
    """`allowed` is what the test allows for, and `more` the permutations to offer where they are too few.

    With `rows`, the control that changes the design follows.
    """

    def details(at: Standing) -> list[object]:
        parts: list[object] = []
        if at.weaker:
            total = at.clear + at.weaker
            offer = button(f"Keep all {total}", "change", {"keep": "weaker"}, look="link inline")
            parts += [
                " ",
                weaker_sentence(at),
                " ",
                f"All {total} are kept." if keep in ("weaker", total) else offer,
            ]
        parts += [" ", doubt_sentence(at)]
        if tiers is None or (running and (at.borderline or not at.reachable)):
            return [*parts, f" Provisional, after {test.permutations:,} permutations."]
        if running:
            return [*parts, " The count is settled; the p-values are still being refined."]
        if at.borderline and at.reachable:
            names = listed([f"PC{position + 1}" for position in at.borderline])
            parts.append(f" {names} {'is' if len(at.borderline) == 1 else 'are'} borderline.")
        if more and (at.borderline or not at.reachable):
            run = button(f"Run {more:,} permutations", "change", {"permutations": more}, look="link inline")
            parts += [" ", run]
        return parts

    def at(alpha: float) -> Standing:
        return standing(test, tiers, alpha, allowed)

    headline = [
        live.by("alpha", lambda alpha: f"{finding(at(alpha))} "),
        html.Span(content(live.text("alpha", "(p ≤ {:g})")), className="text-nowrap"),
        f"{allowed.clause}. ",
        live.by("alpha", lambda alpha: consequence(at(alpha), fit)),
    ]
    further = [
        live.by("variance", lambda target: variance_sentence(fit, target)),
        html.Span(content(live.by("alpha", at, details))),
        *([_design_control(rows, guessed)] if rows else []),
    ]
    return [html.P(content(*headline), className="headline"), html.P(content(*further), className="details")]


def _design_control(rows: str, guessed: bool) -> Component:
    labels = row_choices(rows if guessed else None)
    choices = [{"value": value, "label": label} for value, label in labels.items()]
    return acting(
        "How the rows are related",
        dbc.Select(options=choices, value=rows, size="sm"),
        "set",
        "rows",
        bare=True,
    )


def first_look(count: int) -> str:
    """Of a large table, before its test has a verdict."""
    found = (
        f"at least {counted(count, 'component')} stand{'s' * (count == 1)}" if count else "nothing stands far"
    )
    return f"At first sight, {found} out from shuffled data."


def without_verdict(headline: str, fit: Fit, live: Live) -> list[Component]:
    reach = live.by("variance", lambda target: variance_sentence(fit, target))
    return [
        html.P(headline, className="headline"),
        html.P(content(reach), className="details"),
    ]
