"""The answer, in plain words."""

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import listed
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.pca import Fit
from pcascope.analysis.retention import Tiers
from pcascope.components.live import Live
from pcascope.components.sentences import (
    Standing,
    consequence,
    doubt_sentence,
    finding,
    standing,
    variance_sentence,
    weaker_sentence,
)
from pcascope.components.widgets import button, content


def verdict(
    fit: Fit, test: PermutationTest, tiers: Tiers | None, live: Live, *, provisional: bool, more: int | None
) -> list[Component]:
    """`more` is the number of permutations to offer where they are too few."""

    def details(at: Standing) -> list[object]:
        parts: list[object] = []
        if at.weaker:
            keep = button(
                f"Keep all {at.clear + at.weaker}", "change", {"keep": "weaker"}, look="link inline"
            )
            parts += [" ", weaker_sentence(at), " ", keep]
        parts += [" ", doubt_sentence(at)]
        if provisional:
            return [*parts, f" Provisional, after {test.permutations:,} permutations."]
        if at.borderline and at.reachable:
            names = listed([f"PC{position + 1}" for position in at.borderline])
            parts.append(f" {names} {'is' if len(at.borderline) == 1 else 'are'} borderline.")
        if more and (at.borderline or not at.reachable):
            run = button(f"Run {more:,} permutations", "change", {"permutations": more}, look="link inline")
            parts += [" ", run]
        return parts

    def at(alpha: float) -> Standing:
        return standing(test, tiers, alpha)

    headline = [
        live.by("alpha", lambda alpha: f"{finding(at(alpha))} "),
        html.Span(content(live.text("alpha", "(p ≤ {:g}).")), className="text-nowrap"),
        " ",
        live.by("alpha", lambda alpha: consequence(at(alpha), fit)),
    ]
    further = [
        live.by("variance", lambda target: variance_sentence(fit, target)),
        html.Span(content(live.by("alpha", at, details))),
    ]
    return [html.P(content(*headline), className="headline"), html.P(content(*further), className="details")]


def awaiting_verdict(fit: Fit, live: Live) -> list[Component]:
    reach = live.by("variance", lambda target: variance_sentence(fit, target))
    return [
        html.P("The components are fitted, but not yet tested.", className="headline"),
        html.P(content(reach), className="details"),
    ]
