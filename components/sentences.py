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
class Allowance:
    """What the shuffled tables have kept."""

    clause: str  # to follow the finding; it holds the user's text
    behind_subjects: range  # where the first component after their differences may stand


@dataclass(frozen=True)
class Standing:
    """Where the components stand at one α. Until the tiers are known, shuffling alone decides."""

    clear: int
    weaker: int
    shuffling: int
    in_changes: int  # the components that the changes of a drifting series share
    hidden: int | None  # where the first component fails, the position of one that passes behind the subjects
    borderline: tuple[int, ...]
    reachable: bool  # whether this many shuffles can give a p-value as small as α


def standing(test: PermutationTest, tiers: Tiers | None, alpha: float, allowed: Allowance) -> Standing:
    shuffling = test.count(alpha)
    clear, weaker = tiers.counts(alpha) if tiers else (shuffling, 0)
    in_changes = tiers.in_changes(alpha) if tiers else 0
    hidden = None if shuffling else _passing_among(test, allowed.behind_subjects, alpha)
    borderline = tuple(test.borderline(alpha).tolist())
    reachable = alpha * (test.permutations + 1) >= 1 - 1e-9 or not test.undecided
    return Standing(clear, weaker, shuffling, in_changes, hidden, borderline, reachable)


def _passing_among(test: PermutationTest, positions: range, alpha: float) -> int | None:
    """The first that passes. They share α."""
    existing = range(positions.start, min(positions.stop, len(test.p_values)))
    return next((at for at in existing if test.p_values[at] * len(existing) <= alpha), None)


def size_of(prepared: Prepared) -> str:
    rows = f"{counted(len(prepared.rows), 'observation')} ×" if prepared.has_rows else "a matrix of"
    return f"{rows} {counted(len(prepared.variables), 'variable')}"


def finding(at: Standing) -> str:
    if not at.reachable:
        return "There are too few permutations for any component to pass"
    if at.hidden is not None:
        return "The first component does not stand out from shuffled data"
    if at.clear == 0:
        return "No component stands out " + ("from noise" if at.shuffling else "from shuffled data")
    return f"{counted(at.clear, 'component')} stand{'s' * (at.clear == 1)} out from shuffled data"


def allowing_for(design: Design) -> str:
    """A clause for whatever follows the design alone."""
    return "" if design.independent else f", allowing for {design.allowance}"


def allowance(prepared: Prepared, design: Design) -> Allowance:
    kept = [] if design.independent else [design.allowance]
    if origin := prepared.origin:
        kept += ["the fixed total"] * bool(origin.closures) + ["the spectra's treatment"] * bool(origin.steps)
    return Allowance(f", allowing for {listed(kept)}" if kept else "", _behind_subjects(prepared, design))


def _behind_subjects(prepared: Prepared, design: Design) -> range:
    """The differences of m subjects can fill m − 1 components, and fewer after a removal.

    The null keeps those differences, so these components fail and end the count, whatever follows them.
    """
    removed = prepared.removed
    if design.rows != "repeated" or (removed and design.subject in removed.columns):
        return range(0)
    subjects = len(design.lengths)
    return range(max(subjects - 1 - (removed.rank if removed else 0), 1), subjects)


def consequence(at: Standing, fit: Fit) -> str:
    if at.clear:
        share = fit.explained[: at.clear].sum()
        return f"{'It holds' if at.clear == 1 else 'They hold'} {share:.1%} of the variance."
    if at.in_changes:
        return "But the changes from row to row do share one."
    if at.hidden is not None:
        return f"But PC{at.hidden + 1} does: the differences between subjects may hide a pattern within them."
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
    fit: Fit, test: PermutationTest, tiers: Tiers | None, alpha: float, target: float, allowed: Allowance
) -> str:
    """The verdict as text, for the command line."""
    if not test.permutations:
        return f"{UNTESTED} {variance_sentence(fit, target)}"
    at = standing(test, tiers, alpha, allowed)
    headline = [f"{finding(at)} (p ≤ {alpha:g}){allowed.clause}.", consequence(at, fit)]
    details = [variance_sentence(fit, target), weaker_sentence(at), doubt_sentence(at)]
    return " ".join(filter(None, headline + details))
