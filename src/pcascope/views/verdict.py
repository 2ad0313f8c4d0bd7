"""The verdict above every tab."""

from dash import html

from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.notices import hidden_count, main_notices, standardised_notice
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import (
    FIRST_LOOK,
    PILOT,
    PILOT_TIERS,
    STANDARDISED_TEST,
    TEST,
    TIERS,
    pilot_draws,
)
from pcascope.components import verdict as words
from pcascope.components.figures.scree import Evidence
from pcascope.components.sentences import UNTESTED, allowance
from pcascope.components.widgets import content, notice_list
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_FIRST_VERDICT = 99  # permutations


def evidence_so_far(analysis: TrackedAnalysis) -> Evidence:
    fit, test = analysis.get(FIT), analysis.so_far(TEST)
    tiers = None if analysis.trace.pending else analysis.so_far(TIERS)
    if tiers or not pilot_draws(analysis):
        return Evidence(fit, test, tiers)
    test = test or analysis.so_far(PILOT)
    if not test or test.permutations < pilot_draws(analysis):
        return Evidence(fit, test, None)
    tiers = analysis.so_far(PILOT_TIERS)
    return Evidence(fit, test, tiers.given(test) if tiers else None)


@panel
def verdict(analysis: TrackedAnalysis) -> Slots:
    fit, permutations, pilot = analysis.get(FIT), analysis.options.permutations, pilot_draws(analysis)
    early = "The components are fitted, but not yet tested."
    if pilot:
        yield {"verdict-text": words.without_verdict(early, fit, analysis.live)}
        if (far_ahead := analysis.get(FIRST_LOOK).far_ahead) is not None:
            early = words.first_look(far_ahead)
    evidence = evidence_so_far(analysis)
    test, running = evidence.test, bool(analysis.trace.pending)
    # Shuffling alone takes noisy rows for components, and a large table's tiers may take a minute to say so.
    waits_for_tiers = bool(pilot) and not evidence.tiers
    if test and not test.permutations:
        text = words.without_verdict(UNTESTED, fit, analysis.live)
    elif test is None or waits_for_tiers or test.permutations < min(pilot or _FIRST_VERDICT, permutations):
        text = words.without_verdict(early, fit, analysis.live)
    else:
        more = min(10 * (permutations + 1) - 1, analysis.limits.max_permutations)
        design = analysis.get(DESIGN)
        text = words.verdict(
            fit,
            test,
            evidence.tiers,
            analysis.live,
            allowed=allowance(analysis.get(PREPARATION).prepared, design),
            running=running,
            keep=analysis.options.keep,
            rows=design.rows if analysis.options.rows or not design.independent else None,
            guessed=not analysis.options.rows,
            more=more if more > permutations else None,
        )
    warnings = [n for n in main_notices(analysis, quick=running) if n.level == "warning"]
    text += notice_list(warnings)
    if (
        test
        and not running
        and analysis.options.scale != "unit"
        and (standardised := analysis.so_far(STANDARDISED_TEST))
    ):
        counts = analysis.live.by(
            "alpha",
            lambda alpha: hidden_count(test, standardised, alpha),
            lambda count: notice_list([standardised_notice(count)]) if count else "",
        )
        text.append(html.Div(content(counts)))
    yield {"verdict-text": text}
