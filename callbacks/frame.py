"""The panels that every tab shares: the table's shape, the settings, the verdict and the tab itself."""

from contextlib import suppress

from dash import html

from analysis.notices import TableError, counted
from analysis.retention import RULE_NAMES
from callbacks.ask import Ask, Slots, panel
from components import verdict as words
from components.figures.scree import Evidence
from components.slots import Control
from components.tabs import tab_layout
from components.widgets import content, notice_list
from service import remarks
from service.kept import count_by
from service.stages import FIT, PREPARATION, STANDARDISED_TEST, TEST, TIERS

_FIRST_VERDICT = 99  # permutations


def evidence_so_far(ask: Ask) -> Evidence:
    fit, test = ask.get(FIT), ask.so_far(TEST)
    return Evidence(fit, test, None if ask.trace.pending else ask.so_far(TIERS))


@panel
def tab(ask: Ask) -> Slots:
    name = ask.options.tab
    yield {"tab": Control(name), "tab-body": tab_layout(name)}


@panel
def shape(ask: Ask) -> Slots:
    with suppress(TableError):  # the verdict says why
        n, p = ask.get(PREPARATION).prepared.matrix.shape
        yield {"shape-text": f"{counted(n, 'observation')} × {counted(p, 'variable')}"}


@panel
def settings(ask: Ask) -> Slots:
    yield ask.controls("scale", "permutations", "seed")


@panel
def keep(ask: Ask) -> Slots:
    rule, components = ask.options.keep, len(ask.get(FIT).eigenvalues)
    numbers = sorted({*range(1, min(components, 100) + 1), *([rule] if isinstance(rule, int) else [])})
    choices: dict[str, str] = {key: named.name for key, named in RULE_NAMES.items()}
    choices["clear"] = "Clear components"  # alone in a box, "Clear" reads as a command
    yield {"keep": Control(str(rule), choices | {str(n): counted(n, "component") for n in numbers})}

    def note(count: int | None) -> str:
        if not count:
            return f"This rule {'keeps none' if count == 0 else 'is undefined here'}, so the tabs use PC1."
        return f"Using {counted(min(count, components), 'component')}."

    yield {"keep-note": ""}
    count = count_by(ask, rule)
    yield {"keep-note": ask.live.by(count.follows, count.at, note)}


@panel
def verdict(ask: Ask) -> Slots:
    evidence = evidence_so_far(ask)
    fit, test, permutations = evidence.fit, evidence.test, ask.options.permutations
    if test is None or test.permutations < min(_FIRST_VERDICT, permutations):
        text = words.awaiting_verdict(fit, ask.live)
    else:
        more = min(10 * (permutations + 1) - 1, ask.limits.max_permutations)
        text = words.verdict(
            fit,
            test,
            evidence.tiers,
            ask.live,
            provisional=evidence.tiers is None,
            more=more if more > permutations else None,
        )
    warnings = [n for n in remarks.notices(ask, quick=evidence.tiers is None) if n.level == "warning"]
    text += notice_list(warnings)
    if evidence.tiers and ask.options.scale != "unit" and (standardised := ask.so_far(STANDARDISED_TEST)):
        counts = ask.live.by(
            "alpha", standardised.count, lambda n: notice_list([remarks.standardised_notice(n)])
        )
        text.append(html.Div(content(counts)))
    yield {"verdict-text": text}
