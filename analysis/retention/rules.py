"""The classical rules for how many components to keep."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, entr

from pcascope.analysis.algebra import dimensions, leading, runs
from pcascope.analysis.arrays import Vector
from pcascope.analysis.design import Design
from pcascope.analysis.notices import counted
from pcascope.analysis.options.inference import USUAL_ALPHA, Rule
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, between, unwatched
from pcascope.analysis.retention.curves import partial_correlations, prediction_errors

_NEEDS_ALL = "It needs every component, and only the leading ones were computed."


@dataclass(frozen=True)
class RuleName:
    name: str
    help: str


RULE_NAMES: dict[Rule, RuleName] = {
    "clear": RuleName("Clear", "Stand out from shuffled data, and from the noise that earlier ones leave."),
    "weaker": RuleName("Clear + weaker", "Adds real components that stronger ones hide from shuffling."),
    "permutation": RuleName(
        "Permutation (parallel analysis)", "Larger than the same component of shuffled tables."
    ),
    "variance": RuleName("Variance target", "As many as it takes to reach the target, real or not."),
    "kaiser": RuleName("Kaiser", "Hold more variance than the average variable. Keeps noise too."),
    "bootstrap_kaiser": RuleName("Bootstrap Kaiser", "Kaiser's rule, met by the whole 95% interval."),
    "elbow": RuleName("Elbow (scree test)", "Come before the sharpest bend of the scree plot."),
    "broken_stick": RuleName("Broken stick", "Hold more than their piece of a randomly broken stick."),
    "map": RuleName("Velicer's MAP", "Leave the smallest partial correlations between the variables."),
    "bartlett": RuleName("Bartlett's test", "Kept until the remaining eigenvalues could all be equal."),
    "information": RuleName("Information dimension", "The number of equal components with this entropy."),
    "cross_validation": RuleName("Cross-validation", "Best predict a hidden cell from the rest of its row."),
}


@dataclass(frozen=True)
class Rules:
    counts: dict[str, int | None]  # Bartlett's is at α = 0.05; see count
    undefined: dict[str, str]  # why, for each count that is None
    bartlett_p_values: Vector  # entry k: could all eigenvalues after the first k be equal?
    map_curve: Vector  # entry k: the mean squared partial correlation after k components
    cross_validation_curve: Vector  # entry k: the error with k components, as a share of that with none

    def count(self, rule: str, alpha: float) -> int | None:
        if rule == "bartlett" and rule not in self.undefined:
            return leading(self.bartlett_p_values <= alpha)
        return self.counts[rule]


def rules_by_size(prepared: Prepared, fit: Fit) -> Rules:
    """Those that need only the eigenvalues, and so take no time."""
    counts: dict[str, int | None] = {
        "kaiser": leading(fit.eigenvalues > kaiser_threshold(prepared, fit)),
        "elbow": _elbow(fit.eigenvalues),
        "broken_stick": leading(fit.explained > _broken_stick(prepared)[: len(fit.explained)]),
        "information": round(float(np.exp(entr(fit.explained).sum()))),
    }
    undefined = {"elbow": "A bend takes at least three components."} if len(fit.eigenvalues) < 3 else {}
    if fit.truncated:
        undefined["information"] = _NEEDS_ALL
        for rule in ("kaiser", "broken_stick"):
            if counts[rule] == len(fit.eigenvalues):
                undefined[rule] = "It keeps every component that was computed, and maybe more."
    return Rules(counts | dict.fromkeys(undefined), undefined, *np.empty((3, 0)))


def apply_rules(
    prepared: Prepared, fit: Fit, *, seed: int, design: Design | None = None, progress: Progress = unwatched
) -> Rules:
    n, p = prepared.matrix.shape
    design, by_size = design or Design.of_independent(n), rules_by_size(prepared, fit)
    counts, undefined = dict(by_size.counts), by_size.undefined | _obstacles(prepared, fit, design)
    # Those above the largest eigenvalue of noise, by Marchenko and Pastur's law.
    strong = leading(fit.eigenvalues > kaiser_threshold(prepared, fit) * (1 + np.sqrt(p / n)) ** 2)
    equal = partial = errors = np.empty(0)
    if "map" not in undefined:
        partial = partial_correlations(fit, strong, between(progress, 0, 0.5))
        counts["map"] = int(partial.argmin())
    if "bartlett" not in undefined:
        equal = _equality_p_values(prepared, fit.eigenvalues)
        counts["bartlett"] = leading(equal <= USUAL_ALPHA)
    if "cross_validation" not in undefined:
        errors = prediction_errors(
            prepared, design, len(fit.eigenvalues), strong, seed, between(progress, 0.5, 1)
        )
        counts["cross_validation"] = int(errors.argmin())
        if fit.truncated and errors.argmin() == len(errors) - 1:
            undefined["cross_validation"] = "The error still falls at the last component that was computed."
    return Rules(counts | dict.fromkeys(undefined), undefined, equal, partial, errors)


def kaiser_threshold(prepared: Prepared, fit: Fit) -> float:
    """The average variance, which is 1 after standardising; a shade more, so that rounding keeps none."""
    return float(fit.variances.sum()) / (len(fit.variances) - len(runs(prepared.source_of))) * (1 + 1e-9)


def bartlett_obstacle(prepared: Prepared, design: Design) -> str | None:
    """Why χ² is not the distribution of Bartlett's statistics here."""
    if not prepared.can_be_tested:
        return "it needs the sample size"
    if not design.independent or prepared.removed:
        return "it needs independent rows"
    if prepared.origin or prepared.correlation == "polychoric":
        return "it needs ordinary correlations of variables that could be independent"
    return None


def _obstacles(prepared: Prepared, fit: Fit, design: Design) -> dict[str, str]:
    """Why each of the slower rules that cannot be applied here cannot."""
    reasons = {}
    if len(prepared.matrix) < 4 or len(prepared.sources) < 2:
        reasons["cross_validation"] = "It takes at least four observations and two columns."
    if len(fit.eigenvalues) < dimensions(prepared):
        reasons["bartlett"] = "It needs more observations than variables, and none that others determine."
    if runs(prepared.source_of):
        reasons["map"] = "The dummies of a categorical column correlate whatever the data say."
    if reason := bartlett_obstacle(prepared, design):
        reasons["bartlett"] = f"{reason[0].upper()}{reason[1:]}."
    if prepared.origin:
        tied = "A fixed total, or a step along the rows, ties the variables together whatever the data say."
        reasons |= dict.fromkeys(("map", "cross_validation"), tied)
    if not prepared.has_rows:
        reasons["cross_validation"] = "It needs the rows."
    if fit.truncated:
        reasons |= dict.fromkeys(("map", "bartlett"), _NEEDS_ALL)
    return reasons


def _elbow(eigenvalues: Vector) -> int:
    """The components before the one that lies farthest below the line from first to last."""
    return int(np.argmax(np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues))


def _broken_stick(prepared: Prepared) -> Vector:
    n, p = prepared.matrix.shape
    pieces = min(n - 1, dimensions(prepared))
    return np.pad(np.cumsum(1 / np.arange(pieces, 0, -1))[::-1] / pieces, (0, p - pieces))


def _equality_p_values(prepared: Prepared, eigenvalues: Vector) -> Vector:
    kept = np.arange(len(eigenvalues) - 1)
    left = len(eigenvalues) - kept
    total, log_total = (np.cumsum(values[::-1])[:0:-1] for values in (eigenvalues, np.log(eigenvalues)))
    size = len(prepared.matrix) - 1 - kept - (2 * left**2 + left + 2) / (6 * left)
    freedom = (left + 2) * (left - 1) / 2
    if prepared.scale == "unit":
        freedom[:1] -= left[:1] - 1  # standardising has made the variances equal already
    return np.asarray(chdtrc(freedom, np.maximum(size * (left * np.log(total / left) - log_total), 0)))


def disagreement(counts: Mapping[str, int | None], fit: Fit, n: int) -> str:
    """Why the rules disagree on this table. `counts["weaker"]` is clear and weaker together."""
    known = {rule: count for rule, count in counts.items() if count is not None}
    if not known:
        return ""
    fewest, most = min(known.values()), max(known.values())
    if fewest == most:
        return f"Every rule keeps {counted(most, 'component')}."
    clear = known.get("clear", known.get("permutation", fewest))
    real = max(known.get("weaker", clear), clear)
    causes = []
    if known.get("permutation", 0) > real:
        causes.append("shuffling also reacts to noisy rows and to columns that repeat others")
    if real == 0:
        causes.append("nothing stands out from noise, but rules that go by size always keep something")
    elif len(fit.variances) >= n:
        causes.append(
            "with more variables than observations even noise makes large components, "
            "which rules that go by size keep"
        )
    if real > clear:
        causes.append(
            f"{fit.explained[:clear].sum():.0%} of the variance lies in {counted(clear, 'component')}, "
            "which hides weaker real ones from the stricter rules"
        )
    if real and known.get("variance", 0) > real:
        causes.append(
            f"{1 - fit.explained[:real].sum():.0%} of the variance is noise or minor detail, "
            "and the variance target needs some of it"
        )
    if real and known.get("bartlett", 0) > real:
        causes.append("Bartlett's test counts any difference between eigenvalues, however slight")
    reason = "; ".join(causes[:2]) or "each draws its own line between small components and noise"
    return f"The rules keep from {fewest} to {most} components: {reason}."
