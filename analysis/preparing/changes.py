"""The changes of a series from one row to the next."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.preparing.categories import Merges
from pcascope.analysis.preparing.filters import passing_rows
from pcascope.analysis.preparing.roles import require_subject_and_time
from pcascope.analysis.table import Table

_LEVELS = Remedy("Analyse the levels", {"changes": False})


@dataclass(frozen=True)
class Changes:
    """A change belongs to the later of its two rows, and takes its label and metadata."""

    time: str | None  # None for the order of the file
    subject: str | None  # None for one series
    filters: tuple[str, ...]
    merges: Merges

    def previous_rows(self, table: Table, *, filtered: bool = True) -> Indices:
        """For each row of the table, the one before it in its series, or −1.

        A row that is left out by hand still counts, so that leaving out one change alters no other.
        """
        from pcascope.analysis.design.columns import times_of, units_of  # it builds on this package

        require_subject_and_time(table, self.subject, self.time)
        rows = np.flatnonzero(passing_rows(table, self.filters if filtered else (), self.merges))
        times = times_of(table, self.time, rows) if self.time else rows
        series = units_of(table, self.subject, rows) if self.subject else np.zeros_like(rows)
        order = np.lexsort((times, series))
        follows = np.diff(series[order]) == 0
        if self.time and np.count_nonzero(follows & (np.diff(times[order]) == 0)) > len(rows) / 4:
            raise InputError(
                f"Many rows share a value of “{self.time}”, so their order is unknown. If the table holds "
                "several series, give the column that tells them apart as the subject.",
                _LEVELS,
            )
        previous = np.full(len(table.cells), -1)
        previous[rows[order][1:][follows]] = rows[order][:-1][follows]
        return previous

    def later_rows(self, table: Table, rows: Indices, notices: list[Notice]) -> Indices:
        """Those of the rows that have a change."""
        text = f"Analysing each row's change from the one before it, {self.order}. A first row has none."
        notices.append(Notice(text, (_LEVELS,)))
        return rows[self.previous_rows(table)[rows] >= 0]

    @property
    def order(self) -> str:
        within = f" within each “{self.subject}”" if self.subject else ""
        return f"in the order of {f'“{self.time}”' if self.time else 'the file'}{within}"
