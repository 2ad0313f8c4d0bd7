"""The verdict's sentences. The command line prints them too, so nothing here imports Dash."""

from dataclasses import dataclass

from pcascope.analysis.notices import counted
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.pca import Fit
from pcascope.analysis.retention import Tiers


@dataclass(frozen=True)
class Standing:
    """Where the components stand at one α. Until the tiers are known, shuffling alone decides."""

    clear: int
    weaker: int
    shuffling: int
    borderline: tuple[int, ...]
    reachable: bool  # whether this many shuffles can give a p-value as small as α


def standing(test: PermutationTest, tiers: Tiers | None, alpha: float) -> Standing:
    shuffling = test.count(alpha)
    clear, weaker = tiers.counts(alpha) if tiers else (shuffling, 0)
    borderline = tuple(test.borderline(alpha).tolist())
    return Standing(clear, weaker, shuffling, borderline, alpha * (test.permutations + 1) >= 1 - 1e-9)


def finding(at: Standing) -> str:
    if not at.reachable:
        return "There are too few permutations for any component to pass"
    if at.clear == 0:
        return "No component stands out " + ("from noise" if at.shuffling else "from shuffled data")
    return f"{counted(at.clear, 'component')} stand{'s' * (at.clear == 1)} out from shuffled data"


def consequence(at: Standing, fit: Fit) -> str:
    if at.clear:
        share = fit.explained[: at.clear].sum()
        return f"{'It holds' if at.clear == 1 else 'They hold'} {share:.1%} of the variance."
    return "There is nothing for PCA to find here." if at.reachable and not at.weaker else ""


def weaker_sentence(at: Standing) -> str:
    verb = "is" if at.weaker == 1 else "are"
    return (
        f"{counted(at.weaker, 'weaker component')} {verb} real too, but may be largely noise."
        if at.weaker
        else ""
    )


def doubt_sentence(at: Standing) -> str:
    if at.shuffling <= at.clear:
        return ""
    return f"Shuffling alone passes {at.shuffling}, but it also reacts to noisy rows and repeated columns."


def variance_sentence(fit: Fit, target: float) -> str:
    count = fit.count_for_variance(target)
    if fit.truncated and fit.explained.sum() < target:
        return f"Reaching {100 * target:g}% takes more than {count}."
    return f"Reaching {100 * target:g}% takes {counted(count, 'component')}."


def sentences(fit: Fit, test: PermutationTest, tiers: Tiers | None, alpha: float, target: float) -> str:
    """The verdict as text, for the command line."""
    at = standing(test, tiers, alpha)
    parts = [f"{finding(at)} (p ≤ {alpha:g}).", consequence(at, fit), variance_sentence(fit, target)]
    return " ".join(filter(None, [*parts, weaker_sentence(at), doubt_sentence(at)]))
