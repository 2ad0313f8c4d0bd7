"""Cross-validated performance against the number of components."""

from pcascope.analysis.observations.learners import Family
from pcascope.analysis.observations.prediction import Validation
from pcascope.components.figures.theme import GROUP_COLOURS, MUTED
from pcascope.components.slots import Figure, Spec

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
