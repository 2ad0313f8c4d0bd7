"""How many components are clear, and how many more are real but weaker. See docs/methods.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design import Design
from pcascope.analysis.notices import Notice, counted, listed
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.options.inference import MAX_ALPHA, USUAL_ALPHA
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.retention import dependence
from pcascope.analysis.retention.decoupling import changes_are_independent, independent_views, opened
from pcascope.analysis.retention.residual_test import SETTLED
from pcascope.analysis.retention.sequence import Sequence, run_sequence

_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN = 20_000, 50  # ample to show any component of the weaker tier


@dataclass(frozen=True)
class Tiers:
    permutation_p_values: Vector
    sequential_p_values: Vector  # of the leading components, each given the ones before it
    substantial: int  # the weaker tier ends here at the latest
    notices: tuple[Notice, ...] = ()
    withheld: str | None = None  # why no weaker components are counted
    sequential: bool = True  # False where the permutation test alone decides
    drifting: bool = False  # the sequential test then speaks of the changes from row to row

    def counts(self, alpha: float) -> tuple[int, int]:
        """The clear components, and the weaker ones that follow them."""
        real = leading(self.sequential_p_values <= alpha)
        clear = min(leading(self.permutation_p_values <= alpha), real)
        return clear, max(min(real, self.substantial) - clear, 0) if clear else 0

    def given(self, test: PermutationTest) -> Self:
        """With the p-values of a longer permutation test."""
        p_values = np.array(test.p_values)
        sequential = self.sequential_p_values if self.sequential else p_values
        return replace(self, permutation_p_values=p_values, sequential_p_values=sequential)

    def in_changes(self, alpha: float) -> int:
        return leading(self.sequential_p_values <= alpha) if self.drifting else 0

    @property
    def total(self) -> int:
        return sum(self.counts(USUAL_ALPHA))


def find_tiers(
    preparation: Preparation,
    fit: Fit,
    test: PermutationTest,
    *,
    seed: int,
    design: Design | None = None,
    progress: Progress = unwatched,
) -> Tiers:
    """Test the components in sequence, without the rows and columns that would fake one."""
    prepared = preparation.prepared
    n, p = prepared.matrix.shape
    design = design or Design.of_independent(n)
    gappy = [prepared.sources[source] for source in dependence.missing_together(prepared)]
    withheld = _why_no_weaker(prepared, design, gappy)
    if not test.permutations or (prepared.origin and prepared.origin.steps):
        p_values = np.array(test.p_values)
        return Tiers(p_values, p_values, 0, withheld=withheld, sequential=False)

    # A subject's equal rows are part of the design.
    copies = dependence.repeated_rows(prepared) if design.independent else np.arange(0)
    left_out = np.concatenate([copies, preparation.wild_rows, dependence.rare_in_two_columns(prepared)])
    trial = _Trial(
        prepared,
        opened(prepared),
        design,
        test,
        rows=np.delete(np.arange(n), left_out.astype(np.intp)),
        columns=np.delete(np.arange(p), np.asarray(preparation.redundant, dtype=np.intp)),
        most=len(fit.eigenvalues),
        withheld=withheld,
        seed=seed,
        progress=progress,
    )
    tiers, notices = trial.tiers(), list(_table_notices(preparation, len(copies), gappy))

    lone = np.intersect1d(dependence.lone_rows(prepared, fit, tiers.total), trial.rows)
    without_lone = replace(trial, rows=np.setdiff1d(trial.rows, lone))
    if len(lone) and (fewer := without_lone.tiers()).total < tiers.total:
        tiers, trial = fewer, without_lone
        named = listed([f"row {row + 1}" for row in prepared.rows[lone]])
        text = f"A component that rests on one row is not counted as clear or weaker: look at {named}."
        notices.append(Notice(text, level="warning"))
    notices += _pair_notices(trial, tiers.total)
    if fit.truncated and tiers.total == len(fit.eigenvalues):
        text = f"All {tiers.total} computed components stand out from noise, so there may be more."
        notices.append(Notice(text, level="warning"))
    drifting = design.drifts and changes_are_independent(prepared.tested, design)
    return replace(tiers, notices=tuple(notices), drifting=drifting)


@dataclass(frozen=True)
class _Trial:
    """The sequential test on some rows and columns."""

    prepared: Prepared
    table: Floats
    design: Design
    test: PermutationTest
    rows: Indices
    columns: Indices
    most: int
    withheld: str | None
    seed: int
    progress: Progress

    def tiers(self) -> Tiers:
        rng = np.random.default_rng(self.seed)
        if self.design.independent:
            found = self._sampled(self.table, self.rows, self.columns, rng)
        else:
            found = self._of_dependent_rows(rng)
        substantial = 0 if self.withheld else found.substantial
        return Tiers(np.array(self.test.p_values), found.p_values, substantial, withheld=self.withheld)

    def _of_dependent_rows(self, rng: np.random.Generator) -> Sequence:
        table = _working_copy(self.table, self.rows, self.columns)
        table -= table.mean(axis=0, dtype=float).astype(table.dtype)
        found = [
            self._sampled(view, np.arange(len(view)), np.arange(len(self.columns)), rng, centre=centre)
            for view, centre in independent_views(table, self.design.among(self.rows, table))
        ]
        p_values = np.ones((len(found), max(len(each.p_values) for each in found)))
        for row, each in zip(p_values, found, strict=True):
            row[: len(each.p_values)] = np.maximum.accumulate(each.p_values)
        if self.design.rows == "series":
            # A series must pass in both views. For the first component the permutation test stands in for
            # the waves, whose even sizes would take a season for one noisy coefficient.
            if not self.design.drifts:
                p_values[0, :1] = 0
            return Sequence(p_values.max(axis=0), min(each.substantial for each in found))
        # For subjects either will do, at half of α.
        either = np.minimum(len(found) * p_values.min(axis=0), 1)
        return Sequence(either, max(each.substantial for each in found))

    def _sampled(
        self, table: Floats, rows: Indices, columns: Indices, rng: np.random.Generator, *, centre: bool = True
    ) -> Sequence:
        at_least, origin = self.test.count(MAX_ALPHA), self.prepared.origin
        centred = self.prepared.row_centred or bool(origin and origin.closures)

        def run(rows: Indices) -> Sequence:
            return run_sequence(
                _working_copy(table, rows, columns),
                self.prepared.source_of[self.columns],
                row_centred=centred and len(columns) == len(self.prepared.variables),
                at_least=at_least,
                at_most=self.most,
                rng=rng,
                progress=self.progress,
                centre=centre,
            )

        size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN * len(columns))
        if len(rows) > 2 * size:
            found = run(rows[sample_rows(len(rows), size, self.seed)])
            # All the rows are needed only where the permutation test sees more than the sample does.
            if leading(found.p_values < SETTLED) >= at_least:
                return found
        return run(rows)


def _working_copy(matrix: Floats, rows: Indices, columns: Indices) -> Floats:
    table = np.empty((len(rows), len(columns)), dtype=np.float32, order="F")
    for some in blocks(len(columns), len(matrix)):
        table[:, some] = matrix[:, columns[some]][rows]
    return table


def _why_no_weaker(prepared: Prepared, design: Design, gappy: list[str]) -> str | None:
    """The weaker tier rests on the sequential test alone, which these would mislead."""
    if prepared.correlation == "polychoric":
        return "They are tested on the answers as given, where items of like skew would pass for one."
    if prepared.origin:
        cause = "A fixed total" if prepared.origin.closures else "The treatment of each row"
        return f"{cause} ties the variables together, which would pass for weaker components."
    if prepared.removed and design.independent and prepared.removed.rank > len(prepared.rows) / 20:
        return "What was removed ties the rows together, which would pass for weaker components."
    if design.drifts:
        return "In a series that drifts, weaker components cannot be told from the drift."
    return "A filled block of missing cells would pass for a weaker component." if gappy else None


def _pair_notices(trial: _Trial, total: int) -> Iterator[Notice]:
    """Two items may be all that measures a real factor, so their component stays in the count."""
    pairs = dependence.lone_pairs(trial.prepared, trial.columns) if total else []
    unpaired = replace(trial, columns=np.setdiff1d(trial.columns, [pair[1] for pair in pairs]))
    if pairs and unpaired.tiers().total < total:
        names = trial.prepared.variables
        named = listed([f"“{names[i]}” with “{names[j]}” (r = {r:.2f})" for i, j, r in pairs], 3)
        text = f"The count includes what only a pair of columns shares: {named}."
        yield Notice(f"{text} If two columns measure the same thing, set one aside.")


def _table_notices(preparation: Preparation, copies: int, gappy: list[str]) -> Iterator[Notice]:
    if preparation.artefacts:
        kinds = {"redundant columns": preparation.redundant, "wild rows": preparation.wild_rows}
        left_out = listed([kind for kind, found in kinds.items() if found])
        yield Notice(f"The clear and weaker counts leave out the {left_out}; the PCA does not.")
    if copies:
        yield Notice(
            f"The table holds {counted(copies, 'exact copy', 'exact copies')} of other rows. The clear and "
            "weaker counts leave copies out; the other tests take them for new evidence.",
            level="warning",
        )
    if gappy:
        yield Notice(
            f"{listed(gappy)} are missing in the same rows. Filling such a block can pass for a "
            "component, so no weaker components are counted."
        )
