"""What each rule keeps, the curves behind two of them, and the correlations that all rest on."""

from collections.abc import Mapping, Sequence

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.options.inference import Rule
from pcascope.analysis.retention import RULE_NAMES, Rules
from pcascope.components.figures.marks import colour_bar, heat_map, name_axis, padded
from pcascope.components.figures.text import literals
from pcascope.components.figures.theme import ACCENT, NOISE, TEXT, THRESHOLD
from pcascope.components.live import Lookup
from pcascope.components.slots import Figure, Spec


def rule_chart(
    counts: Mapping[Rule, tuple[Lookup, Lookup]],
    undefined: Mapping[Rule, str],
    chosen: object,
    target: Lookup,
) -> Figure:
    """Each rule has the length of its bar, and the text at its end. `target` names the variance rule."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(counts))),
        "x": [length for length, _ in counts.values()],
        "text": [text for _, text in counts.values()],
        "textposition": "outside",
        "textfont": {"color": TEXT},
        "cliponaxis": False,
        "customdata": list(range(len(counts))),
        "marker": {"color": [ACCENT if rule == chosen else NOISE for rule in counts], "line": {"width": 0}},
        "hovertext": [
            f"{undefined.get(rule) or RULE_NAMES[rule].help}<br>Click to use it." for rule in counts
        ],
        "hoverinfo": "text",
    }
    layout: Spec = {
        "xaxis": {"title": {"text": "Components kept"}, "rangemode": "nonnegative", "fixedrange": True},
        "yaxis": name_axis([RULE_NAMES[rule].name for rule in counts], downwards=True),
        "hovermode": "y",
        "margin": {"r": 28},
    }
    layout["yaxis"]["ticktext"] = [target if rule == "variance" else RULE_NAMES[rule].name for rule in counts]
    return Figure("What each rule keeps", [bars], layout, on_click=[{"keep": rule} for rule in counts])


def rule_curves(rules: Rules) -> Figure:
    curves: list[tuple[str, Vector]] = [
        ("Cross-validated error", rules.cross_validation_curve),
        ("Velicer's MAP", rules.map_curve),
    ]
    curves = [(title, values) for title, values in curves if len(values)]
    data: list[Spec] = []
    layout: Spec = {
        "showlegend": False,
        "grid": {"rows": 1, "columns": len(curves) or 1, "pattern": "independent", "xgap": 0.42},
        "margin": {"b": 68},
    }
    for suffix, (title, values) in zip(("", "2"), curves, strict=False):
        lowest = int(np.nanargmin(values))
        # Far past the minimum the curves soar, and would flatten the part that matters.
        soaring = np.flatnonzero(values[lowest:] > 1.5 * values[0])
        values = values[: lowest + max(2, min([lowest + 6, *soaring]))]
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": title,
                "y": values,
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "line": {"color": ACCENT, "width": 1.5},
                "marker": {"color": [THRESHOLD if at == lowest else ACCENT for at in range(len(values))]},
                "hovertemplate": "%{y:.3~g} with %{x} components<extra></extra>",
            }
        )
        layout[f"xaxis{suffix}"] = {
            "title": {"text": f"Components<br>(lowest at {lowest})"},
            "dtick": -(-len(values) // 5),
            "tickangle": 0,
            "zeroline": False,
        }
        # A spike before the minimum would do the same.
        in_view = np.minimum(values, 2 * values[0])
        layout[f"yaxis{suffix}"] = {"title": {"text": title}, "range": padded(in_view[np.isfinite(in_view)])}
    return Figure("Cross-validation and MAP", data, layout)


def correlation_map(names: Sequence[str], correlations: Matrix) -> Figure:
    shown = literals(names)
    hover = [
        f"{first}<br>{second}<br>r = {correlations[i, j]:.2f}"
        for i, first in enumerate(shown)
        for j, second in enumerate(shown)
    ]
    font = {"size": 10 if len(names) <= 32 else 8}
    layout = {
        "xaxis": name_axis(names, most=14, tickangle=-90, showticklabels=len(names) <= 32, tickfont=font),
        "yaxis": name_axis(names, downwards=True, most=24, tickfont=font),
    }
    height = max(300, 100 + 12 * len(names) if len(names) <= 32 else 10 * len(names))
    return Figure(
        "Correlations",
        [heat_map(correlations, hover, signed=True), colour_bar(signed=True)],
        layout,
        height=height,
    )
