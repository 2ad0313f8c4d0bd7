"""The Variables tab."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import InputError, Notice, counted
from pcascope.analysis.options.components import Measure, names_by_number
from pcascope.analysis.pipeline.components import MEASURES, VARIABLE_TESTS
from pcascope.analysis.pipeline.optional import lasting
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.scoring import wants_scales
from pcascope.analysis.pipeline.testing import ADEQUACY, BOOTSTRAP
from pcascope.analysis.retention import Bootstrap
from pcascope.analysis.variables import Measures, describe, measures
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.description import leading_components
from pcascope.analysis.variables.loadings import in_blocks
from pcascope.components.figures import variables as figures
from pcascope.components.live import Column, Lookup, Rows, Significant
from pcascope.components.loading_table import decimal
from pcascope.components.slots import Control, Grid, GridColumn, Shown, width_for
from pcascope.components.tabs.variables import MEASURE_NAMES, MOST_DESCRIBED
from pcascope.components.widgets import content, notice_list
from pcascope.views.axes import chosen_axes
from pcascope.views.caveats import if_noise, noise_among, tested_tiers
from pcascope.views.components import tie_notices
from pcascope.views.scoring import wants_loading_table
from pcascope.views.shown import shown_components, shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_IN_GRID = 30


def _is_spectral(analysis: TrackedAnalysis) -> bool:
    return analysis.get(PREPARATION).prepared.wavelengths is not None


def _measure(analysis: TrackedAnalysis) -> Measure:
    """What chemists call the loadings of spectra are the weights."""
    return analysis.options.measure or ("weights" if _is_spectral(analysis) else "loadings")


def _measures(analysis: TrackedAnalysis) -> tuple[Measures, Matrix]:
    """All measures, and the one that the user has chosen."""
    found = analysis.with_number_kept().get(MEASURES)
    return found, getattr(found, _measure(analysis))


def _measure_names(analysis: TrackedAnalysis) -> dict[str, str]:
    """Only an oblique rotation tells the pattern from the structure."""
    if shown_components(analysis).rotation.oblique:
        return MEASURE_NAMES | {"loadings": "Pattern loadings"}
    return {
        key: name
        for key, name in MEASURE_NAMES.items()
        if key != "structure" or key == analysis.options.measure
    }


def _choices(titles: Sequence[str]) -> dict[str, str]:
    return {str(at + 1): title for at, title in enumerate(titles)}


@panel
def meanings(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield analysis.controls("rotation", "by_source")
    naming = wants_scales(analysis) if options.naming is None else options.naming
    yield {
        "with-levels": Shown(bool(analysis.get(PREPARATION).prepared.dummies.any())),
        "with-rows": Shown(analysis.get(PREPARATION).prepared.has_rows),
        "naming": Control(naming),
        "loading_table": Control(wants_loading_table(analysis)),
        "scales": Control(wants_scales(analysis)),
    }
    kept, components = analysis.number_kept(), shown_components(analysis)
    yield {"measure": Control(_measure(analysis), _measure_names(analysis))}
    offered = components.titles[: max(kept, options.index or 0)]
    yield {
        "index": Control(
            str(options.index or ""), {**_choices(offered), **({"": "None"} if options.index else {})}
        )
    }
    given = names_by_number(options.name)
    for number in range(1, MOST_DESCRIBED + 1):
        yield {f"line-{number}": Shown(number <= kept), f"naming-{number}": Shown(naming)}
        if number <= kept:
            yield {
                f"share-{number}": f"{components.explained[number - 1]:.1%}",
                f"meaning-{number}": _meaning(analysis, components, number - 1),
                f"name-{number}": Control(given.get(number, "")),
                f"flip-{number}": Control(number in options.flip),
            }
    yield {"meaning-notices": _meaning_notices(analysis, components, kept)}


def _meaning(analysis: TrackedAnalysis, components: Components, at: int) -> Lookup:
    # A column that stands for its levels has no direction, so the sentences use the levels.
    names = shown_names(analysis, analysis.get(PREPARATION).prepared.variables)
    loadings = components.loadings([at])[:, 0]
    code, title = components.codes[at], components.titles[at]
    subject = code if title == code else f"{title} ({code})"
    in_bands = _is_spectral(analysis)

    def sentence(noise: list[int]) -> object:
        if noise:
            return f"{subject} does not stand out from noise, so its loadings mean nothing."
        return analysis.live.by(
            "cutoff", lambda cutoff: describe(names, loadings, subject, cutoff, in_bands=in_bands)
        )

    return analysis.live.by("alpha", noise_among(analysis, [at]), sentence)


def _meaning_notices(analysis: TrackedAnalysis, components: Components, kept: int) -> list[object]:
    notices = []
    if kept > MOST_DESCRIBED:
        notices.append(Notice(f"The table below has {counted(kept - MOST_DESCRIBED, 'more component')}."))
    if not components.rotation.converged:
        text = "The rotation did not settle. Scale to unit variance, keep fewer components or use promax."
        notices.append(Notice(text, level="warning"))
    if analysis.options.rotation != "none" and not components.rotated:
        notices.append(Notice("A rotation takes at least two components, and one is kept."))
    tiers = tested_tiers(analysis)

    def on_noise(real: int) -> list[Component]:
        if not real:
            text = "No component is real, so there is nothing to interpret. The patterns below are chance."
        elif real < components.rotated:
            text = (
                f"Only {real} of the {kept} kept components stood out from noise. Rotation mixes in the rest."
            )
        else:
            return notice_list(tie_notices(intervals, min(kept, real)) if intervals else [])
        return notice_list([Notice(text, level="warning")])

    if tiers is None:
        return [*notice_list(notices)]
    intervals = None if components.rotated else _intervals(analysis)
    following = analysis.live.by("alpha", lambda alpha: sum(tiers.counts(alpha)), on_noise)
    return [*notice_list(notices), html.Div(content(following))]


def _intervals(analysis: TrackedAnalysis) -> Bootstrap | None:
    try:
        return analysis.so_far(BOOTSTRAP)
    except InputError as error:
        lasting(error)  # the Components tab says why there are none
        return None


@panel
def spectral(analysis: TrackedAnalysis) -> Slots:
    wavelengths = analysis.get(PREPARATION).prepared.wavelengths
    yield {"spectral-card": Shown(wavelengths is not None)}
    if wavelengths is None:
        return
    found, values = _measures(analysis)
    titles = shown_components(analysis).axis_titles(range(min(len(found.titles), figures.MOST_LINES)))
    note = "Weights are what chemometrics calls loadings. " if _measure(analysis) == "weights" else ""
    if len(found.titles) > len(titles):
        note += f"These are {leading_components(len(titles))} of {len(found.titles)}. "
    yield {
        "loading-lines": figures.loading_lines(
            wavelengths, values, MEASURE_NAMES[_measure(analysis)], titles
        ),
        "lines-note": [note, if_noise(analysis, 0, "No component is real: these lines are chance.")],
    }


@panel
def drivers(analysis: TrackedAnalysis) -> Slots:
    yield {"drivers-card": Shown(not _is_spectral(analysis))}
    if _is_spectral(analysis):
        return
    found, values = _measures(analysis)
    (position,) = chosen_axes(len(found.components), analysis.options.component)
    components, measure = shown_components(analysis), _measure(analysis)
    interval, note = None, "Grey bars are below the cut-off."
    if measure == "loadings" and not components.rotated and not found.unsigned.any():
        resampled = _intervals(analysis)
        if resampled and position < resampled.loadings_low.shape[1]:
            interval = np.c_[resampled.loadings_low[:, position], resampled.loadings_high[:, position]]
            interval *= components.signs[position]
            note += " Lines are 95% bootstrap intervals."
    title = _measure_names(analysis)[measure]
    yield {
        "component": Control(str(position + 1), _choices(found.titles)),
        "driver-bars": figures.driver_bars(found, values, title, position, interval, analysis.live),
        "driver-note": [
            if_noise(analysis, position, "This component is noise: the order is chance. "),
            note,
        ],
    }


@panel
def circle(analysis: TrackedAnalysis) -> Slots:
    yield {"circle-card": Shown(not _is_spectral(analysis))}
    if _is_spectral(analysis):
        return
    options, components = analysis.options, shown_components(analysis)
    if len(components) < 2:
        raise InputError("A circle takes two components, and this table has one.")
    count = min(len(components), max(analysis.number_kept(), 2, options.x, options.y))
    axes = chosen_axes(count, options.x, options.y)
    found = measures(analysis.get(PREPARATION).prepared, components, count, by_source=options.by_source)
    yield {name: Control(str(at + 1), _choices(found.titles)) for name, at in zip("xy", axes, strict=True)}
    note = "Arrows end at the variables' correlations with the two components."
    if components.rotation.oblique and max(axes) < components.rotated:
        note += f" These correlate at {decimal(components.correlations[axes[0], axes[1]])}."
    yield {
        "correlation-circle": figures.correlation_circle(
            found, axes, components.axis_titles(axes), analysis.live
        ),
        "circle-note": [
            if_noise(analysis, min(axes), "Both components are noise: the arrows are chance. "),
            note,
        ],
    }


@panel
def pattern(analysis: TrackedAnalysis) -> Slots:
    yield {"loading-map": figures.loading_map(*_measures(analysis), analysis.live)}


@panel
def variables(analysis: TrackedAnalysis) -> Slots:
    found, values = _measures(analysis)
    order = np.argsort(-np.abs(values[:, 0]), kind="stable")
    if shown_components(analysis).rotated:
        order = in_blocks(found.loadings)
    shown, names = found.titles[:_MOST_IN_GRID], shown_names(analysis, found.names)
    number_format, width = (".3~g", 84) if _measure(analysis) in ("contributions", "index") else (".3f", 66)
    named = {"width": min(width_for(names, 104), 190), "tooltipField": "name"}
    heads = [
        GridColumn("name", "Variable", extra={**named, "pinned": True, "filter": True}),
        *(
            GridColumn(f"c{at}", name, number_format, {"minWidth": width_for([name], width)})
            for at, name in enumerate(shown)
        ),
        GridColumn("communality", "Communality", ".0%", {"minWidth": 104}),
    ]
    columns: dict[str, Column | Significant] = {
        "name": [names[at] for at in order],
        "key": np.abs(found.loadings[order]).max(axis=1),
        "communality": found.communalities[order],
        **{f"c{at}": values[order, at] for at in range(len(shown))},
    }
    strengths = np.abs(found.loadings).max(axis=1)
    note: list[object] = [
        analysis.live.by("cutoff", lambda cutoff: f"{np.sum(strengths >= cutoff):,} of "),
        f"{counted(len(order), 'variable')} reach the cut-off on a kept component. ",
    ]
    if found.unsigned.any():
        note.append("A summed column has no sign, and its levels are tested one by one.")
    elif tests := analysis.with_number_kept().so_far(VARIABLE_TESTS):
        if tests.version != "undefined":
            heads += [
                GridColumn("yes", "Tied to others", extra={"minWidth": 108}),
                GridColumn("q", "q-value", ".2~g"),
            ]
            columns |= {"q": tests.q_values[order], "yes": Significant(tests.q_values[order])}
            note.append(
                analysis.live.by(
                    "alpha",
                    lambda alpha: f"{tests.count(alpha):,} tied to the others at α = {alpha:g}. ",
                )
            )
        note.append(tests.note)
        if (adequacy := analysis.so_far(ADEQUACY)) and adequacy.variable_kmo is not None:
            heads.append(GridColumn("kmo", "KMO", ".2f", {"minWidth": 52}))
            columns["kmo"] = adequacy.variable_kmo[order]
    yield {"variable-grid": Grid(heads, Rows(columns, "cutoff")), "variable-note": note}
