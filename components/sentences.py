"""The verdict's sentences. The command line prints them too, so nothing here imports Dash."""

from dataclasses import dataclass

from pcascope.analysis.design import Design
from pcascope.analysis.notices import counted, listed
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.retention import Tiers

UNTESTED = "The components cannot be tested without the sample size."


@dataclass(frozen=True)
class Standing:
    """Where the components stand at one α. Until the tiers are known, shuffling alone decides."""

    clear: int
    weaker: int
    shuffling: int
    in_changes: int  # the components that the changes of a drifting series share
    borderline: tuple[int, ...]
    reachable: bool  # whether this many shuffles can give a p-value as small as α


def standing(test: PermutationTest, tiers: Tiers | None, alpha: float) -> Standing:
    shuffling = test.count(alpha)
    clear, weaker = tiers.counts(alpha) if tiers else (shuffling, 0)
    in_changes = tiers.in_changes(alpha) if tiers else 0
    borderline = tuple(test.borderline(alpha).tolist())
    reachable = alpha * (test.permutations + 1) >= 1 - 1e-9 or not test.undecided
    return Standing(clear, weaker, shuffling, in_changes, borderline, reachable)


def size_of(prepared: Prepared) -> str:
    rows = f"{counted(len(prepared.rows), 'observation')} ×" if prepared.has_rows else "a matrix of"
    return f"{rows} {counted(len(prepared.variables), 'variable')}"


def finding(at: Standing) -> str:
    if not at.reachable:
        return "There are too few permutations for any component to pass"
    if at.clear == 0:
        return "No component stands out " + ("from noise" if at.shuffling else "from shuffled data")
    return f"{counted(at.clear, 'component')} stand{'s' * (at.clear == 1)} out from shuffled data"


def allowing_for(design: Design) -> str:
    """A clause for whatever follows the design alone."""
    return "" if design.independent else f", allowing for {design.allowance}"


def allowance(prepared: Prepared, design: Design) -> str:
    """What the shuffled tables have kept, as a clause to follow the finding. It holds the user's text."""
    kept = [] if design.independent else [design.allowance]
    if origin := prepared.origin:
        kept += ["the fixed total"] * bool(origin.closures) + ["the spectra's treatment"] * bool(origin.steps)
    return f", allowing for {listed(kept)}" if kept else ""


def consequence(at: Standing, fit: Fit) -> str:
    if at.clear:
        share = fit.explained[: at.clear].sum()
        return f"{'It holds' if at.clear == 1 else 'They hold'} {share:.1%} of the variance."
    if at.in_changes:
        return "But the changes from row to row do share one."
    return "There is nothing for PCA to find here." if at.reachable else ""


def weaker_sentence(at: Standing) -> str:
    if not at.weaker:
        return ""
    verb = "carries" if at.weaker == 1 else "carry"
    return f"{counted(at.weaker, 'weaker component')} {verb} some signal, mixed with much noise."


def doubt_sentence(at: Standing) -> str:
    if at.shuffling <= at.clear:
        return ""
    return f"Shuffling alone passes {at.shuffling}, but it also reacts to noisy rows and repeated columns."


def variance_sentence(fit: Fit, target: float) -> str:
    count = fit.count_for_variance(target)
    if fit.truncated and fit.explained.sum() < target:
        return f"Reaching {100 * target:g}% takes more than {counted(count, 'component')}."
    return f"Reaching {100 * target:g}% takes {counted(count, 'component')}."


def sentences(
    fit: Fit, test: PermutationTest, tiers: Tiers | None, alpha: float, target: float, allowed: str = ""
) -> str:
    """The verdict as text, for the command line. `allowed` is the allowance."""
    if not test.permutations:
        return f"{UNTESTED} {variance_sentence(fit, target)}"
    at = standing(test, tiers, alpha)
    parts = [f"{finding(at)} (p ≤ {alpha:g}){allowed}.", consequence(at, fit), variance_sentence(fit, target)]
    return " ".join(filter(None, [*parts, weaker_sentence(at), doubt_sentence(at)]))
