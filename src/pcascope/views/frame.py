"""The panels that every tab shares: the table's shape and the settings."""

from contextlib import suppress

from dash import html

from pcascope.analysis.notices import InputError, counted
from pcascope.analysis.pipeline.counting import count_kept, kaiser_stands_in
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.retention import RULE_NAMES
from pcascope.components.sentences import size_of
from pcascope.components.slots import Control
from pcascope.views.tracking import Slots, TrackedAnalysis, panel


@panel
def shape(analysis: TrackedAnalysis) -> Slots:
    with suppress(InputError):  # the verdict says why
        prepared = analysis.get(PREPARATION).prepared
        size = size_of(prepared).capitalize()
        # By this class the style sheet hides the tabs that need rows.
        yield {"shape-text": size if prepared.has_rows else html.Span(size, className="no-rows")}


@panel
def settings(analysis: TrackedAnalysis) -> Slots:
    yield analysis.controls("scale", "permutations", "seed")


@panel
def keep(analysis: TrackedAnalysis) -> Slots:
    rule, components = analysis.options.keep, len(analysis.get(FIT).eigenvalues)
    numbers = sorted({*range(1, min(components, 100) + 1), *([rule] if isinstance(rule, int) else [])})
    choices: dict[str, str] = {key: named.name for key, named in RULE_NAMES.items()}
    choices["clear"] = "Clear components"  # alone in a box, "Clear" reads as a command
    yield {"keep": Control(str(rule), choices | {str(n): counted(n, "component") for n in numbers})}

    untested = kaiser_stands_in(analysis)

    def note(count: int | None) -> str:
        if not count:
            return f"This rule {'keeps none' if count == 0 else 'is undefined here'}, so the tabs use PC1."
        using = f"Using {counted(min(count, components), 'component')}"
        return f"{using}, by Kaiser's rule until the sample size is known." if untested else f"{using}."

    yield {"keep-note": ""}
    count = count_kept(analysis)
    yield {"keep-note": analysis.live.by(count.follows, count.at, note)}
