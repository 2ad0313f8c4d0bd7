"""Cross-validated performance: against the number of components, and row by row."""

import numpy as np

from pcascope.analysis.observations.learners import Family
from pcascope.analysis.observations.prediction import Validation
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.components.figures.marks import colour_bar, heat_map, line_trace, name_axis, padded, written_map
from pcascope.components.figures.text import Name, literal
from pcascope.components.figures.theme import ACCENT, GROUP_COLOURS, MUTED
from pcascope.components.slots import Figure, Spec

_MOST_POINTS, _MOST_WRITTEN = 3_000, 12
_FAMILIES: dict[Family, str] = {"linear": "Linear model", "forest": "Random forest"}


def performance_chart(validation: Validation) -> Figure:
    counts = [point.learner.components or 0 for point in validation.curve("linear")]

    def level(name: str, score: float, colour: object, dash: str) -> Spec:
        return {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": [counts[0] - 0.3, counts[-1] + 0.3],
            "y": [score, score],
            "line": {"color": colour, "dash": dash, "width": 1.5},
            "hovertemplate": f"{name}: %{{y:.3f}}<extra></extra>",
        }

    data = []
    for (family, name), colour in zip(_FAMILIES.items(), GROUP_COLOURS, strict=False):
        curve = validation.curve(family)
        errors = [point.standard_error for point in curve]
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": name,
                "x": [point.learner.components for point in curve],
                "y": [point.score for point in curve],
                "error_y": {"array": errors, "width": 0, "thickness": 1},
                "line": {"color": colour},
                "hovertemplate": f"{name} on %{{x}} components: %{{y:.3f}}<extra></extra>",
            }
        )
        data.append(
            level(f"{name}, all variables", validation.on_all_variables(family).score, colour, "dash")
        )
    data.append(level("Baseline", validation.baseline.score, MUTED, "dot"))
    layout = {
        "xaxis": {
            "title": {"text": "Components"},
            "zeroline": False,
            **({"dtick": 1} if counts[-1] < 15 else {}),
        },
        "yaxis": {"title": {"text": f"Cross-validated {validation.metric}"}, "zeroline": False},
        "legend": {"itemsizing": "trace"},
    }
    return Figure("Prediction against the number of components", data, layout, height=400)


def confusion_matrix(validation: Validation) -> Figure:
    """Rows are the true classes, and are shaded by their own shares."""
    from sklearn.metrics import confusion_matrix as count_pairs

    assert validation.levels
    classes = np.union1d(validation.observed, validation.predicted)
    counts = count_pairs(validation.observed, validation.predicted, labels=classes)
    levels = [validation.levels[int(code)] for code in classes]
    hover = [
        f"{count:,} of {literal(levels[true])} taken for {literal(levels[guessed])}"
        for (true, guessed), count in np.ndenumerate(counts)
    ]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if len(levels) > _MOST_WRITTEN:
        data = [heat_map(shares, hover, signed=False), colour_bar(signed=False)]
    else:
        data = written_map(shares, hover, [f"{count:,}" for count in counts.flat])
    names = [Name(level, 16, is_column=False) for level in levels]
    layout = {
        "xaxis": name_axis(names, title={"text": "Predicted (confusion matrix)"}),
        "yaxis": name_axis(names, downwards=True, title={"text": "Observed"}),
        "showlegend": False,
    }
    return Figure("Confusion matrix", data, layout, height=400)


def observed_against_predicted(validation: Validation) -> Figure:
    drawn, ends = (
        sample_rows(validation.rows, _MOST_POINTS),
        padded(validation.observed, validation.predicted),
    )
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": validation.predicted[drawn],
        "y": validation.observed[drawn],
        "marker": {"color": ACCENT, "size": 6 if len(drawn) <= 500 else 3.5, "opacity": 0.6},
        "hovertemplate": "predicted %{x:.4~g}, observed %{y:.4~g}<extra></extra>",
    }
    equal = line_trace(ends, ends, MUTED, 1.5, dash="dot")
    layout = {
        "xaxis": {"title": {"text": "Predicted"}, "range": ends, "zeroline": False},
        "yaxis": {"title": {"text": "Observed"}, "range": ends, "zeroline": False},
        "showlegend": False,
    }
    return Figure("Observed against predicted", [equal, points], layout, height=400)
