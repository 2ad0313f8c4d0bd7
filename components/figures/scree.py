"""The size of each component, and its p-value."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.analysis.pca import Fit
from pcascope.analysis.retention import Bootstrap, Tiers
from pcascope.components.figures.marks import threshold_line
from pcascope.components.figures.theme import ACCENT, BAND, MUTED, NOISE, PAPER, TEXT, THRESHOLD, WEAKER
from pcascope.components.live import Ink, Live, Lookup
from pcascope.components.slots import Figure, Spec

_USUAL, _MOST = 15, 100
_PLAIN_LEGEND = {"itemsizing": "trace", "font": {"size": 10}, "itemclick": False, "itemdoubleclick": False}


@dataclass(frozen=True)
class Evidence:
    """What is known so far about the components."""

    fit: Fit
    test: PermutationTest | None
    tiers: Tiers | None

    def counts(self, alpha: float) -> tuple[int, int]:
        if self.tiers:
            return self.tiers.counts(alpha)
        return (self.test.count(alpha) if self.test else 0), 0

    def leading(self, at_least: int) -> Indices:
        """The positions worth drawing: all that any α passes, and a few that fail."""
        wanted = max(at_least, sum(self.counts(MAX_ALPHA)) + 3)
        return np.arange(min(wanted, _MOST, len(self.fit.eigenvalues)))

    def on_overview(self) -> Indices:
        """Also far enough to show the usual variance targets being reached."""
        return self.leading(min(max(_USUAL, self.fit.count_for_variance(0.9)), 40))

    def by_tier(self, live: Live, shown: Indices, trace: Callable[[Indices, Ink], Spec]) -> list[Lookup]:
        """One trace for each tier, whose members follow α."""

        def tier(number: int, name: str, colour: Ink) -> Lookup:
            def members(counts: tuple[int, int]) -> Spec:
                chosen = np.split(shown, np.cumsum(counts))[number]
                place = {"x": chosen + 1, "customdata": chosen + 1}
                return {"name": name, "showlegend": colour != NOISE, **place, **trace(chosen, colour)}

            return live.by("alpha", self.counts, members)

        passing = "Clear" if self.tiers else "Provisional"
        return [tier(0, passing, ACCENT), tier(1, "Weaker", WEAKER), tier(2, "Not counted", NOISE)]


def component_axis(count: int) -> Spec:
    step = next(step for step in (1, 2, 5, 10) if count / step <= 16)
    return {
        "title": {"text": "Component"},
        "range": [0.4, count + 0.6],
        "tick0": 1 if step == 1 else 0,
        "dtick": step,
        "tickangle": 0,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def _null_band(test: PermutationTest | None, shown: Indices, unit: float) -> list[Spec]:
    if test is None:
        return []
    shown = shown[test.band.low[shown] > 0]
    low, high = test.band.low[shown] * unit, test.band.high[shown] * unit
    return [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "Shuffled",
            "x": np.r_[shown, shown[::-1]] + 1,
            "y": np.r_[high, low[::-1]],
            "fill": "toself",
            "fillcolor": BAND,
            "line": {"width": 1, "color": MUTED},
            "hoverinfo": "skip",
        }
    ]


def scree(evidence: Evidence, live: Live) -> Figure:
    fit = evidence.fit
    shown = evidence.on_overview()
    percent = 100 * fit.explained
    cumulative = np.cumsum(percent)[shown]

    def bars(chosen: Indices, colour: Ink) -> Spec:
        return {
            "type": "bar",
            "y": percent[chosen],
            "width": 0.72,
            "marker": {"color": colour, "line": {"width": 0}},
            "hovertext": [f"{value:.5g}" for value in fit.eigenvalues[chosen]],
            "hovertemplate": "<b>PC%{x}</b>: %{y:.2f}%<br>eigenvalue %{hovertext}<extra></extra>",
        }

    def reached(count: int) -> Spec:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": "Target reached",
            "x": [count],
            "y": cumulative[count - 1 : count],
            "yaxis": "y2",
            "marker": {"size": 9, "color": THRESHOLD, "line": {"width": 1.5, "color": PAPER}},
            "showlegend": False,
            "hoverinfo": "skip",
        }

    curve = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "Cumulative",
        "showlegend": False,
        "x": shown + 1,
        "y": cumulative,
        "yaxis": "y2",
        "line": {"color": TEXT, "width": 1.3},
        "marker": {"size": 4},
        "hovertemplate": "%{y:.1f}% up to PC%{x}<extra></extra>",
    }
    data: list[Spec | Lookup] = [
        *evidence.by_tier(live, shown, bars),
        *_null_band(evidence.test, shown, percent[0] / fit.eigenvalues[0]),
        curve,
        live.by("variance", fit.count_for_variance, reached),
    ]
    target = live.by("variance", lambda share: 100 * share)
    line = threshold_line("y2", target, live.text("variance", "target {:.0%}"))
    label = live.by(
        "variance",
        lambda share: (share > 0.4, fit.count_for_variance(share) > 0.7 * len(shown)),
        lambda case: line["label"] | _label_place(*case),
    )
    shuffled = evidence.test.band.high[0] * percent[0] / fit.eigenvalues[0] if evidence.test else 0
    in_percent = {"ticksuffix": "%", "fixedrange": True}
    # Two aligned plots: on a shared one, the target would seem to say something about the bars.
    layout = {
        "xaxis": component_axis(len(shown)),
        "yaxis": {
            "title": {"text": "Variance"},
            "domain": [0, 0.57],
            "range": [0, 1.05 * max(percent[0], shuffled)],
            **in_percent,
        },
        "yaxis2": {
            "title": {"text": "Cumulative"},
            "domain": [0.65, 1],
            "range": [0, 108],
            "tickmode": "linear",
            "dtick": 50,
            **in_percent,
        },
        "barmode": "overlay",
        "margin": {"b": 42},
        "legend": _PLAIN_LEGEND,
        "shapes": [line | {"label": label}],
    }
    return Figure("Variance explained", data, layout, on_click=_histogram_links(len(shown)))


def _label_place(is_high: bool, is_reached_late: bool) -> Spec:
    """Where the curve is not: under the line once it is crossed, and at the left while it is far below."""
    place = {"textposition": "start", "xanchor": "left"} if is_reached_late else {}
    return place | {"yanchor": "top" if is_high or not is_reached_late else "bottom"}


def _histogram_links(count: int) -> list[dict[str, object]]:
    return [{"tab": "components", "component": number} for number in range(count + 1)]


def _retests(test: PermutationTest, tiers: Tiers, weaker: Indices, floor: float) -> list[Spec]:
    """A weaker component has two p-values: the lines that join them, a key to the first, and the second."""
    found = tiers.sequential_p_values[weaker]
    heights = np.maximum(found, floor)
    links = {
        "type": "scatter",
        "mode": "lines",
        "x": np.repeat(weaker + 1, 3),
        "y": np.column_stack([test.p_values[weaker], heights, np.nan * heights]).ravel(),
        "line": {"color": WEAKER, "width": 1.5, "dash": "dot"},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    points = {"type": "scatter", "mode": "markers", "showlegend": len(weaker) > 0}
    key = {**points, "name": "First test", "x": [None], "y": [None], "marker": {"size": 9, "color": WEAKER}}
    second = {
        **points,
        "name": "Retested without the stronger ones",
        "x": weaker + 1,
        "y": heights,
        "marker": {"size": 9, "symbol": "diamond", "color": WEAKER},
        "hovertext": [f"< {floor:.1g}" if value < floor else f"= {value:.2g}" for value in found],
        "hovertemplate": "<b>PC%{x}</b> without the stronger ones: p %{hovertext}<extra></extra>",
    }
    return [links, key, second]


def p_values(evidence: Evidence, test: PermutationTest, permutations: int, live: Live) -> Figure:
    shown = evidence.on_overview()
    floor = min(1 / (permutations + 1), live.thresholds.alpha, 0.001)

    def dots(chosen: Indices, colour: Ink) -> Spec:
        return {
            "type": "scatter",
            "mode": "markers",
            "y": test.p_values[chosen],
            "marker": {"size": 10 if len(shown) <= 25 else 7, "color": colour},
            "hovertemplate": "<b>PC%{x}</b>: p = %{y:.3~g}<extra></extra>",
            "showlegend": False,
        }

    data = evidence.by_tier(live, shown, dots)
    if tiers := evidence.tiers:

        def retests(counts: tuple[int, int]) -> list[Spec]:
            return _retests(test, tiers, np.arange(counts[0], sum(counts)), floor)

        def trace(at: int) -> Lookup:
            return live.by("alpha", evidence.counts, lambda counts: retests(counts)[at])

        data = [trace(0), trace(1), *data, trace(2)]
    ticks = 10.0 ** np.arange(np.floor(np.log10(floor)), 1)
    layout = {
        "xaxis": component_axis(len(shown)),
        "yaxis": {
            "title": {"text": "p-value"},
            "type": "log",
            "range": [np.log10(floor) - 0.3, 0.3],
            "tickvals": ticks,
            "ticktext": [np.format_float_positional(tick, 8, trim="-") for tick in ticks],
            "fixedrange": True,
        },
        "legend": _PLAIN_LEGEND,
        "shapes": [threshold_line("y", live.by("alpha", float), live.text("alpha", "α = {:g}"))],
    }
    return Figure("Permutation p-values", data, layout, on_click=_histogram_links(len(shown)))


def eigenvalues(evidence: Evidence, intervals: Bootstrap | None, live: Live, *, logarithmic: bool) -> Figure:
    fit = evidence.fit
    shown = evidence.leading(_MOST if logarithmic else 20)
    heights = fit.eigenvalues if logarithmic else 100 * fit.explained
    per_share = heights[0] / fit.explained[0]

    def marks(chosen: Indices, colour: Ink) -> Spec:
        return {
            "type": "scatter",
            "mode": "markers",
            "y": heights[chosen],
            "marker": {"size": 9 if len(shown) <= 30 else 6, "color": colour},
            "hovertemplate": "<b>PC%{x}</b>: %{y:.4~g}<extra></extra>",
        }

    data: list[Spec | Lookup] = [*_null_band(evidence.test, shown, heights[0] / fit.eigenvalues[0])]
    if intervals:
        ends = [intervals.explained_low[shown], intervals.explained_high[shown], np.nan * shown]
        data.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": "95% interval",
                "x": np.repeat(shown + 1, 3),
                "y": per_share * np.column_stack(ends).ravel(),
                "line": {"color": TEXT, "width": 1.5},
                "hoverinfo": "skip",
            }
        )
    data += evidence.by_tier(live, shown, marks)
    y_axis: Spec = {"title": {"text": "Variance explained (%)"}, "rangemode": "tozero"}
    if logarithmic:
        y_axis = {"title": {"text": "Eigenvalue"}, "type": "log", "dtick": 1}
    layout = {
        "xaxis": component_axis(len(shown)),
        "yaxis": y_axis,
        "legend": _PLAIN_LEGEND,
        "uirevision": logarithmic,
    }
    return Figure("Size of each component", data, layout, on_click="component")


def null_histogram(fit: Fit, test: PermutationTest, position: int) -> Figure:
    unit = 100 * fit.explained[0] / fit.eigenvalues[0]
    draws, observed = unit * test.draws[:, position].astype(float), unit * test.observed[position]
    low, high = min(draws.min(), observed), max(draws.max(), observed)
    # Bins stay wide enough to see when the observed value lies far from the shuffled ones.
    width = max(np.ptp(draws) / 30, (high - low) / 150, high * 1e-6)
    bins, counts = np.unique(np.floor(draws / width), return_counts=True)
    bars = {
        "type": "bar",
        "x": (bins + 0.5) * width,
        "y": counts,
        "width": width,
        "marker": {"color": MUTED, "line": {"width": 0}},
        "hovertemplate": "%{y} shuffled tables near %{x:.3~g}%<extra></extra>",
    }
    label = f"your table: {observed:.3g}%, p = {test.p_values[position]:.3g}"
    margin = 0.08 * (high - low) + 2 * width
    layout = {
        "xaxis": {
            "title": {"text": f"Variance explained by PC{position + 1} (%)"},
            "range": [low - margin, high + margin],
        },
        "yaxis": {"title": {"text": "Shuffled tables"}, "range": [0, 1.15 * counts.max()]},
        "shapes": [threshold_line("x", observed, label, "right" if observed > (low + high) / 2 else "left")],
        "uirevision": position,
    }
    return Figure(f"PC{position + 1} against shuffled data", [bars], layout)
