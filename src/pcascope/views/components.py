"""The Components tab."""

from collections.abc import Mapping

from dash import html

from pcascope.analysis.notices import InputError, Notice, counted, listed
from pcascope.analysis.options.inference import Rule
from pcascope.analysis.pipeline.counting import Count, count_by, why_undefined
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import ADEQUACY, BOOTSTRAP, RULES, TEST, TIERS
from pcascope.analysis.retention import RULE_NAMES, Bootstrap, disagreement
from pcascope.analysis.retention.resampling import RESAMPLED
from pcascope.components.figures import rules as figures
from pcascope.components.figures import scree
from pcascope.components.numbers import figures_of
from pcascope.components.sentences import UNTESTED
from pcascope.components.slots import Control, Figure
from pcascope.components.widgets import hint, table
from pcascope.views.axes import chosen_axes, component_choices
from pcascope.views.tracking import Slots, TrackedAnalysis, panel
from pcascope.views.verdict import evidence_so_far

# With many rows, a first component can be real and yet hardly larger than that of shuffled data.
_SLIGHT_LEAD = 1.1
_CITED = ("clear", "weaker", "permutation", "variance", "kaiser", "elbow")


@panel
def rules(analysis: TrackedAnalysis) -> Slots:
    tiers, chosen = analysis.get(TIERS), analysis.options.keep

    def answer(counts: tuple[int, int]) -> str:
        clear, weaker = counts
        if not clear:
            return "None: no component can be told from noise."
        further = f", or {clear + weaker} with the weaker" if weaker else ""
        return f"Keep {counted(clear, 'clear component')}{further}."

    tested = analysis.get(TEST).permutations
    yield {"rules-answer": analysis.live.by("alpha", tiers.counts, answer) if tested else UNTESTED}
    chart, note = _compared(analysis, [rule for rule in RULE_NAMES if rule in (*_CITED, chosen)])
    withheld = f" No weaker components are counted. {tiers.withheld}" if tiers.withheld and tested else ""
    yield {"rules-chart": chart, "rules-note": [*note, withheld, hint(" Click a bar to use its rule.")]}


@panel
def all_rules(analysis: TrackedAnalysis) -> Slots:
    analysis.get(RULES)
    waiting = not why_undefined(analysis, "bootstrap_kaiser") and analysis.so_far(BOOTSTRAP) is None
    shown = [rule for rule in RULE_NAMES if not (waiting and rule == "bootstrap_kaiser")]
    chart, note = _compared(analysis, shown)
    yield {"all-rules-chart": chart, "all-rules-note": note}


def _compared(analysis: TrackedAnalysis, shown: list[Rule]) -> tuple[Figure, list[object]]:
    """The chart of what these rules keep, and a note on why they differ."""
    live, counts = analysis.live, {rule: count_by(analysis, rule) for rule in shown}
    undefined = {rule: reason for rule in shown if (reason := why_undefined(analysis, rule))}
    bars = {
        rule: (
            live.by(count.follows, count.at, lambda kept: kept or 0),
            live.by(count.follows, count.at, lambda kept: "undefined" if kept is None else str(kept)),
        )
        for rule, count in counts.items()
    }
    target = live.by("variance", lambda share: f"{100 * share:g}% of the variance")
    by_reason: dict[str, list[str]] = {}
    for rule, reason in undefined.items():
        by_reason.setdefault(reason, []).append(RULE_NAMES[rule].name)
    reasons = "".join(f" {listed(names)}: {reason}" for reason, names in by_reason.items())
    chart = figures.rule_chart(bars, undefined, analysis.options.keep, target)
    return chart, [_disagreement(analysis, counts), reasons]


def _disagreement(analysis: TrackedAnalysis, counts: Mapping[Rule, Count]) -> object:
    fit, n = analysis.get(FIT), len(analysis.get(PREPARATION).prepared.rows)

    def at_alpha(alpha: float) -> dict[str, int | None]:
        return {rule: count.at(alpha) for rule, count in counts.items() if count.follows == "alpha"}

    def by_target(known: dict[str, int | None]) -> object:
        return analysis.live.by(
            "variance", fit.count_for_variance, lambda kept: disagreement({**known, "variance": kept}, fit, n)
        )

    return analysis.live.by("alpha", at_alpha, by_target)


def tie_notices(intervals: Bootstrap, within: int) -> list[Notice]:
    """For the near-ties that touch the first components. A chain of ties is not followed into the noise."""
    runs = [[at for at in run if at <= within] for run in intervals.ties if run[0] < within]
    if not runs:
        return []
    named = [f"PC{run[0] + 1} {'and' if len(run) == 2 else 'to'} PC{run[-1] + 1}" for run in runs]
    others = f" (as are {listed(named[1:])})" if named[1:] else ""
    shape = "plane" if max(map(len, runs)) == 2 else "space"
    return [Notice(f"{named[0]} are nearly tied{others}: read them as one {shape}, not one by one.")]


@panel
def eigenvalues(analysis: TrackedAnalysis) -> Slots:
    yield analysis.controls("log_scree")
    evidence = evidence_so_far(analysis)
    withheld = why_undefined(analysis, "bootstrap_kaiser")
    intervals = None if analysis.trace.pending or withheld else analysis.so_far(BOOTSTRAP)
    yield {
        "eigenvalue-chart": scree.eigenvalues(
            evidence, intervals, analysis.live, logarithmic=analysis.options.log_scree
        )
    }
    if withheld:
        yield {"eigenvalue-note": withheld}
    elif intervals:
        resampled = RESAMPLED[analysis.get(DESIGN).rows]

        def note(counts: tuple[int, int]) -> str:
            ties = [notice.text for notice in tie_notices(intervals, sum(counts))]
            method = f"Intervals are from {intervals.resamples:,} bootstrap resamples of the {resampled}."
            return " ".join([method, *ties, intervals.caution or ""])

        yield {"eigenvalue-note": analysis.live.by("alpha", evidence.counts, note)}


@panel
def adequacy(analysis: TrackedAnalysis) -> Slots:
    fit, test, tiers = analysis.get(FIT), analysis.get(TEST), analysis.get(TIERS)
    if not test.permutations:
        raise InputError(UNTESTED)
    held, shuffled = (
        fit.explained[0] * values[0] / fit.eigenvalues[0] for values in (test.observed, test.band.median)
    )
    holds = f"PC1 holds {held:.1%}"
    if abs(held - fit.explained[0]) >= 0.0005:  # the plots show another share
        gaps = analysis.get(PREPARATION).prepared.mean_filled is not None
        holds = f"In the table as tested{', with its gaps at the mean' * gaps}, {holds}"
    first = f"p\u00a0=\u00a0{test.p_values[0]:.2g}"

    def answer(alpha: float) -> str:
        if tiers.counts(alpha)[0]:
            word = "Yes" if held > _SLIGHT_LEAD * shuffled else "Only just"
            return f"{word}. {holds} of the variance, and {shuffled:.1%} once shuffled ({first})."
        if tiers.in_changes(alpha):
            return (
                f"Not on the levels, which drift as unrelated series would ({first}), but on their changes."
            )
        if test.count(alpha):
            return f"Hardly. PC1 beats shuffled data ({first}), but noisy rows or repeated columns would too."
        return f"No. There is nothing to find: shuffled data give a first component as large ({first})."

    yield {"adequacy-answer": analysis.live.by("alpha", answer)}
    found = {index.key: index for index in analysis.get(ADEQUACY).indices}
    kmo = found["kmo"].value
    note = found["phi"].reading if kmo is None else f"KMO is {kmo:.2f}. {found['kmo'].reading}"
    yield {"adequacy-note": note}


@panel
def indices(analysis: TrackedAnalysis) -> Slots:
    rows = [
        (
            [index.name, " ", html.Small(index.range)],
            "undefined" if index.value is None else figures_of(index.value),
            "–" if index.shuffled is None else figures_of(index.shuffled),
            index.reading,
        )
        for index in analysis.get(ADEQUACY).indices
    ]
    yield {"adequacy-table": table(["Index", "Value", "Shuffled", "Reading"], rows, "indices")}


@panel
def correlations(analysis: TrackedAnalysis) -> Slots:
    found, variables = analysis.get(ADEQUACY), analysis.get(PREPARATION).prepared.variables
    names = [variables[at] for at in found.heat_map_variables]
    part = (
        f"The {len(names)} most telling of {len(variables):,} variables."
        if len(names) < len(variables)
        else ""
    )
    yield {"correlation-map": figures.correlation_map(names, found.heat_map), "correlation-note": part}


@panel
def histogram(analysis: TrackedAnalysis) -> Slots:
    test = analysis.so_far(TEST) or analysis.get(TEST)
    if not test.permutations:
        raise InputError(UNTESTED)
    count = min(test.draws.shape[1], len(test.observed))
    (position,) = chosen_axes(count, analysis.options.component)
    yield {
        "component": Control(str(position + 1), component_choices(count)),
        "null-histogram": scree.null_histogram(analysis.get(FIT), test, position),
    }


@panel
def curves(analysis: TrackedAnalysis) -> Slots:
    found = analysis.get(RULES)
    if not len(found.map_curve) + len(found.cross_validation_curve):
        raise InputError("Neither rule is defined for this table.")
    yield {"rule-curves": figures.rule_curves(found)}
