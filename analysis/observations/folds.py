"""Cross-validation under the design of the rows: its folds, and when a model has beaten guessing."""

import numpy as np
from scipy.special import ndtr, stdtr

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.groups.strata import stratum_for
from pcascope.analysis.groups.terms import Term
from pcascope.analysis.notices import InputError, Remedy

FOLDS = 5
FEWEST_TO_LEARN_FROM = 5
# The best of some sixteen similar models must lead by this many standard errors.
CONVINCING = 3.0


def folds_of(
    truth: Vector, usable: Mask, design: Design, stratified: bool, seed: int
) -> list[tuple[Indices, Indices]]:
    """Rows to learn from and rows to test on, among the usable rows of the prepared matrix."""
    rng, rows = np.random.default_rng(seed), np.flatnonzero(usable)
    if design.independent:
        order = rng.permutation(len(rows))
        if stratified:
            order = order[np.argsort(truth[rows][order], kind="stable")]
        fold = np.argsort(order) % FOLDS  # dealt out in turn, class by class
        return [(rows[fold != each], rows[fold == each]) for each in range(FOLDS)]
    folds = [(train[usable[train]], test[usable[test]]) for train, test in design.folds(FOLDS, rng)]
    folds = [(train, test) for train, test in folds if len(train) >= FEWEST_TO_LEARN_FROM and len(test)]
    if not folds:
        raise InputError(
            f"Allowing for {design.allowance}, too few rows are left to learn from.",
            Remedy("Treat the rows as independent", {"rows": "independent"}),
        )
    return folds


def leads_clearly(lead: Vector) -> bool:
    """From one model's lead over another in each row."""
    return bool(lead.mean() > CONVINCING * lead.std(ddof=1) / np.sqrt(len(lead)))


def beats_guessing(
    truth: Vector, guesses: Vector, lead: Vector, fold: Indices, design: Design, classifies: bool
) -> bool:
    """`lead` is that over the baseline in each tested row. `fold` is that of every row, or −1."""
    if design.independent:
        return leads_clearly(lead)
    # Without the subjects or the months that it is tested on, the baseline does worse than chance. So the
    # model must beat the best single answer in hindsight, and its guesses must follow the truth.
    if classifies:
        classes, counts = np.unique(truth, return_counts=True)
        better = np.count_nonzero(guesses == truth) > counts.max()
        pair = [(each[:, None] == classes) * 1.0 for each in (truth, guesses)]
    else:
        better = bool(np.square(guesses - truth).mean() < truth.var())
        pair = [truth[:, None], guesses[:, None]]
    tested = fold >= 0
    columns = np.zeros((2, len(tested), pair[0].shape[1]))
    columns[:, tested] = [each - each.mean(axis=0) for each in pair]
    stratum = stratum_for(Term("", columns[0]), tested, design, None)
    if stratum.kind == "series":
        columns = np.array([_without_jumps(each, fold, design.order) for each in columns])
    first, second = (stratum.levelled(stratum.units(each)).ravel() for each in columns)
    if not better or stratum.freedom < 2 or not second.any():
        return False
    correlation = float(first @ second / np.sqrt((first @ first) * (second @ second)))
    t = correlation * np.sqrt((stratum.freedom - 1) / max(1 - correlation**2, 1e-12))
    return bool(stdtr(stratum.freedom - 1, t) > ndtr(CONVINCING))


def _without_jumps(columns: Matrix, fold: Indices, order: Indices) -> Matrix:
    """The series rebuilt from its steps within folds, and centred.

    Each new fold's model has learned where the target has drifted to, so its guesses jump the right way
    although it foresees nothing.
    """
    rows = order[fold[order] >= 0]
    steps = np.zeros_like(columns)
    steps[rows[1:]] = np.diff(columns[rows], axis=0) * (np.diff(fold[rows]) == 0)[:, None]
    levels = np.empty_like(columns)
    levels[order] = np.cumsum(steps[order], axis=0)
    return np.asarray(levels - levels.mean(axis=0))
