"""What blank lines say: they set apart headings, a further table, or averages at the end."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind, is_number, is_word, matches, mostly_numbers

_MOST_CELLS = 5_000_000  # larger tables are written by programs, in one piece


@dataclass(frozen=True)
class Sections:
    grid: Grid
    after_gap: Mask  # rows
    numeric: Mask  # columns, going by the first rows
    has_numbers: Mask  # rows

    @classmethod
    def of(cls, grid: Grid) -> "Sections | None":
        """None for a table without gaps."""
        if len(grid.lines) < 4 or grid.kinds.size > _MOST_CELLS:
            return None
        steps = np.diff(grid.lines)
        after_gap = np.append(False, steps > np.median(steps))
        top = grid.kinds[: max(3, min(int(np.argmax(after_gap)), 200))]
        numeric = mostly_numbers(top)
        if not after_gap.any() or numeric.sum() < 2:
            return None
        return cls(grid, after_gap, numeric, np.asarray(is_number(grid.kinds[:, numeric]).any(axis=1)))

    def _interludes(self, count: int) -> list[Indices]:
        """The runs of rows without numbers that touch a gap."""
        rows = np.flatnonzero(~self.has_numbers[:count])
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []
        return [run for run in runs if self.after_gap[run[0] : run[-1] + 2].any()]

    def second_table(self) -> int | None:
        """The row where one starts: after a gap and perhaps a title come other names, and then numbers."""
        for run in self._interludes(len(self.has_numbers)):
            if self.has_numbers[: run[0]].sum() < 3 or run[-1] + 1 == len(self.has_numbers):
                continue
            named = is_word(self.grid.kinds[run][:, self.numeric])
            for row, words in zip(run, named, strict=True):
                below = is_number(self.grid.kinds[run[-1] + 1, self.numeric])
                columns = np.flatnonzero(self.numeric)[words]
                heads = (words & below).sum() > max(1, below.sum() / 2)
                if heads and len(self.grid.spell_rows(np.array([row]), columns)[0].unique()) > 1:
                    return int(run[0])
        return None

    def headings(self, count: int) -> list[int]:
        """Among the first rows, those beside a gap that have a single cell."""
        rows = [row for run in self._interludes(count) for row in run.tolist()]
        return [row for row in rows if np.count_nonzero(self.grid.kinds[row] != Kind.BLANK) == 1]

    def tail(self, count: int) -> int | None:
        """Where the first gap is, if only a few of the first rows follow it."""
        start = int(np.argmax(self.after_gap))
        above, below = self.has_numbers[:start].sum(), self.has_numbers[start:count].sum()
        repeats_header = np.isin(self.grid.lines[start] - 1, self.grid.remarks)
        return start if 0 < below <= above / 4 and not repeats_header else None

    def are_averages(self, start: int, count: int) -> bool:
        """Whether one of these rows is named like the whole, or all lie unusually near to the centre."""
        if any(
            matches(labels[start:], vocabulary.AGGREGATE).any() for labels in self.grid.leading_labels(count)
        ):
            return True
        values = self.grid.values[:count, np.flatnonzero(self.numeric)[:50]]
        above, below = (np.ma.masked_invalid(part) for part in (values[:start], values[start:]))
        distances = (((below - above.mean(axis=0)) / above.std(axis=0)) ** 2).mean(axis=1).compressed()
        # An ordinary row's distance is 1. One in four may be so near when the columns go together.
        return len(distances) > 2 and bool(distances.max() < 0.2)
