"""How many components are clear, and how many more are real but weaker. See docs/methods.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.notices import Notice, counted, listed
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.retention import dependence
from pcascope.analysis.retention.residual_test import SETTLED
from pcascope.analysis.retention.sequence import Sequence, run_sequence

_SAMPLE_ROWS = 20_000  # ample to show any component above the floor of the weaker tier


@dataclass(frozen=True)
class Tiers:
    permutation_p_values: Vector
    sequential_p_values: Vector  # of the leading components, each given the ones before it
    substantial: int  # the weaker tier ends here at the latest
    notices: tuple[Notice, ...] = ()

    def counts(self, alpha: float) -> tuple[int, int]:
        """The clear components, and the weaker ones that follow them."""
        real = leading(self.sequential_p_values <= alpha)
        clear = min(leading(self.permutation_p_values <= alpha), real)
        return clear, max(min(real, self.substantial) - clear, 0) if clear else 0


def find_tiers(
    preparation: Preparation, fit: Fit, test: PermutationTest, *, seed: int, progress: Progress = unwatched
) -> Tiers:
    """Test the components in sequence, without the rows and columns that would fake one."""
    prepared = preparation.prepared
    n, p = prepared.matrix.shape
    repeated = dependence.repeated_rows(prepared)
    left_out = np.concatenate([repeated, preparation.wild_rows, dependence.rare_in_two_columns(prepared)])
    rows = np.delete(np.arange(n), left_out.astype(np.intp))
    columns = np.delete(np.arange(p), np.asarray(preparation.redundant, dtype=np.intp))
    gappy = [prepared.sources[source] for source in dependence.missing_together(prepared)]

    def tiers_of(rows: Indices, columns: Indices) -> Tiers:
        shuffled = test.count(MAX_ALPHA)
        found = _sequence(prepared, rows, columns, shuffled, len(fit.eigenvalues), seed, progress)
        return Tiers(np.array(test.p_values), found.p_values, 0 if gappy else found.substantial)

    tiers, notices = tiers_of(rows, columns), list(_table_notices(preparation, len(repeated), gappy))
    lone = np.intersect1d(dependence.lone_rows(prepared, fit, _total(tiers)), rows)
    if len(lone) and _total(without := tiers_of(rest := np.setdiff1d(rows, lone), columns)) < _total(tiers):
        tiers, rows = without, rest
        named = listed([f"row {row + 1}" for row in prepared.rows[lone]])
        text = f"A component that rests on one row is not counted as clear or weaker: look at {named}."
        notices.append(Notice(text, level="warning"))
    # Two items may be all that measures a real factor, so their component stays in the count.
    pairs = dependence.lone_pairs(prepared, columns) if _total(tiers) else []
    if pairs and _total(tiers_of(rows, np.setdiff1d(columns, [pair[1] for pair in pairs]))) < _total(tiers):
        names = prepared.variables
        named = listed([f"“{names[i]}” with “{names[j]}” (r = {r:.2f})" for i, j, r in pairs], 3)
        text = f"The count includes what only a pair of columns shares: {named}."
        notices.append(Notice(f"{text} If two columns measure the same thing, set one aside."))
    if fit.truncated and _total(tiers) == len(fit.eigenvalues):
        text = f"All {_total(tiers)} computed components stand out from noise, so there may be more."
        notices.append(Notice(text, level="warning"))
    return replace(tiers, notices=tuple(notices))


def _table_notices(preparation: Preparation, repeated: int, gappy: list[str]) -> Iterator[Notice]:
    if preparation.artefacts:
        kinds = {"redundant columns": preparation.redundant, "wild rows": preparation.wild_rows}
        left_out = listed([kind for kind, found in kinds.items() if found])
        yield Notice(f"The clear and weaker counts leave out the {left_out}; the PCA does not.")
    if repeated:
        yield Notice(
            f"The table holds {counted(repeated, 'exact copy', 'exact copies')} of other rows. The clear and "
            "weaker counts leave copies out; the other tests take them for new evidence.",
            level="warning",
        )
    elif dependence.rows_follow_each_other(preparation.prepared):
        yield Notice(
            "Neighbouring rows are strongly alike, as in a time series or with repeated measurements. "
            "Every test here assumes independent rows, so it may count too many components.",
            level="warning",
        )
    if gappy:
        yield Notice(
            f"{listed(gappy)} are missing in the same rows. Filling such a block can pass for a "
            "component, so no weaker components are counted."
        )


def _total(tiers: Tiers) -> int:
    """At the usual α, since notices cannot follow the slider."""
    return sum(tiers.counts(0.05))


def _sequence(
    prepared: Prepared,
    rows: Indices,
    columns: Indices,
    at_least: int,
    at_most: int,
    seed: int,
    progress: Progress,
) -> Sequence:
    rng = np.random.default_rng(seed)

    def run(rows: Indices) -> Sequence:
        table = np.empty((len(rows), len(columns)), dtype=np.float32, order="F")
        for some in blocks(len(columns), len(prepared.matrix)):
            table[:, some] = prepared.tested[:, columns[some]][rows]
        return run_sequence(
            table,
            prepared.source_of[columns],
            row_centred=prepared.row_centred and len(columns) == len(prepared.variables),
            at_least=at_least,
            at_most=at_most,
            rng=rng,
            progress=progress,
        )

    size = max(_SAMPLE_ROWS, 50 * len(columns))
    if len(rows) > 2 * size:
        found = run(rows[sample_rows(len(rows), size, seed)])
        # All the rows are needed only where the permutation test sees more than the sample does.
        if leading(found.p_values < SETTLED) >= at_least:
            return found
    return run(rows)
