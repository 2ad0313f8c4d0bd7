"""A component as an index: ranks, a scale from 0 to 100, groups such as quintiles, and its formula."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.model import Model
from pcascope.analysis.variables.components import Components

NO_FORMULA = (
    "With this preparation the index is no weighted sum of the file's values, so it has no formula in their "
    "units. Project new rows to score them."
)
_GROUP_NAMES = {2: "half", 3: "tertile", 4: "quartile", 5: "quintile", 10: "decile", 100: "percentile"}
_SAME = 1e-10  # of the range: equal rows may get scores that differ by rounding


@dataclass(frozen=True)
class Formula:
    """score = constant + Σ coefficient × term."""

    constant: float
    coefficients: Vector
    terms: tuple[str, ...]  # "income", "log2(income)"; a level's term is 1 in its rows and 0 in the others


@dataclass(frozen=True)
class Index:
    """The vectors are by row."""

    position: int  # of the component
    scores: Vector
    points: Vector  # 0 for the lowest score and 100 for the highest
    ranks: Indices  # 1 is the highest; equal scores share the better rank
    groups: Indices  # 1 holds the lowest; equal scores stay together
    group_name: str

    @property
    def best_first(self) -> Indices:
        return np.argsort(self.ranks, kind="stable")

    def in_points(self, formula: Formula) -> Formula:
        """The formula of the scale from 0 to 100."""
        lowest, factor = float(self.scores.min()), 100 / float(np.ptp(self.scores))
        return Formula((formula.constant - lowest) * factor, formula.coefficients * factor, formula.terms)


def as_index(preparation: Preparation, components: Components, position: int, groups: int) -> Index:
    scores = components.scores(preparation.prepared.matrix, [position])[:, 0]
    shares = (scores - scores.min()) / np.ptp(scores)
    levels = np.round(shares / _SAME)
    ranks = len(levels) - np.searchsorted(np.sort(levels), levels, side="right") + 1
    cuts = np.quantile(levels, np.arange(1, groups) / groups)
    return Index(
        position,
        scores,
        100 * shares,
        ranks,
        np.searchsorted(cuts, levels) + 1,
        _GROUP_NAMES.get(groups, "group"),
    )


def is_weighted_sum(preparation: Preparation) -> bool:
    """Whether each prepared value follows from its own cell by a rule that can be written down."""
    model = preparation.model
    further_steps = (model.changes, model.steps, model.ranked_among, model.adjustment)
    return model.transform.kind in ("none", "log", "sqrt") and all(step is None for step in further_steps)


def formula(preparation: Preparation, components: Components, position: int) -> Formula | None:
    """In the file's own units."""
    if not is_weighted_sum(preparation):
        return None
    model, names = preparation.model, preparation.prepared.variables
    coefficients = components.weights([position])[:, 0] / model.divisors
    means = np.concatenate([model.means, *(encoding.shares for encoding in model.encodings)])
    terms = (*(_term(model, at) for at in model.chosen.tolist()), *names[len(model.chosen) :])
    return Formula(-float(coefficients @ means), coefficients, terms)


def _term(model: Model, at: int) -> str:
    name, transform = model.inputs[at], model.transform
    if transform.kind == "none" or not transform.applies[at]:
        return name
    if transform.kind == "sqrt":
        return f"sqrt({name})"
    return f"log2({name} + {transform.shifts[at]:.12g})" if transform.shifts[at] else f"log2({name})"
