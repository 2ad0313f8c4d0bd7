"""The columns that might name subjects or give times, judged by their names and values alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.design.columns import numbers_of, stem, stems_of, units_of
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.table import Table

_SUBJECT = re.compile(
    r"(patient|subject|subj|participant|donor|individual|person|volunteer|respondent|child|twin pair|animal"
    r"|mouse|rat|cow|dog|bird|fish|plant|tree|plot|household|proband|sujet|paciente|pid|usubjid)"
    r"s? ?(id|no|nr|number|code|name)?"
)
_TIME = re.compile(
    r"(.* )?(time|time ?point|timestamp|visit|session|wave|period|day|week|month|quarter|year)( \w{1,3})?"
    r"|t|hour|minute|second|step|cycle|epoch|frame|trial|(run )?order"
)
_SERIAL_NAME = re.compile(r"(\D*)\d+[-_. /]*")
_STEMS_TRIED = 5_000
_MOST_COLUMNS = 12  # of each kind
_LEADING_COLUMNS = 3  # where a column of numbers that is analysed may yet number the subjects
_FEWEST_NUMBERED, _LARGEST_NUMBERED = 8, 10  # such subjects, and their mean number of rows
_LEAST_REPEATED = 0.2  # the share of rows that have another of their unit


@dataclass(frozen=True)
class Grouping:
    """Rows that share a value. It looks like subjects, like serial numbers (P01, P02), or like classes."""

    column: str | None
    units: Indices
    looks: Literal["subject", "serial", "class", "unknown"] = "unknown"
    by_stem: bool = False

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def repeats(self) -> bool:
        return bool(np.mean(np.bincount(self.units)[self.units] > 1) >= _LEAST_REPEATED)


def time_columns(table: Table, prepared: Prepared) -> list[str]:
    """A column that is only named like a time, and analysed, comes after those that were set aside."""
    dated = [name for name, reason in table.guesses.reasons.items() if reason in ("date", "time")]
    names = [*table.guesses.roles, *table.names[:_MOST_COLUMNS]]
    named = [name for name in names if vocabulary.names(_TIME, name)]
    found = [name for name in dict.fromkeys([*dated, *named]) if name in table.positions][:_MOST_COLUMNS]
    return [name for name in found if len(np.unique(table.column(name)[prepared.rows[:100_000]])) > 1]


def running_numbers(table: Table, prepared: Prepared) -> dict[str, Vector]:
    """Identifiers that may tell the rows' first order, in a file that was sorted otherwise."""
    found = {}
    for name, reason in table.guesses.reasons.items():
        if reason == "identifier" and name in table.positions:
            numbers = numbers_of(table, name, prepared.rows)
            dense = np.ptp(numbers) < 2 * len(numbers) and (np.diff(numbers) < 0).any()
            if dense and len(np.unique(numbers)) == len(numbers):
                found[name] = numbers
    return found


def groupings(table: Table, prepared: Prepared, times: list[str]) -> Iterator[Grouping]:
    analysed, guesses = set(prepared.sources), table.guesses
    named = [name for name in table.names[:_MOST_COLUMNS] if vocabulary.names(_SUBJECT, name)]
    coded = [name for name, reason in guesses.reasons.items() if reason in ("identifier", "class code")]
    names = [name for name in dict.fromkeys([*named, *table.levels, *coded]) if name in table.positions]
    for name in [name for name in names if name not in analysed and name not in times][:_MOST_COLUMNS]:
        found = grouping_by(table, name, prepared.rows)
        if found.count > 1 and found.repeats:
            yield found
    for name in table.names[:_LEADING_COLUMNS]:
        measured = name in analysed or name not in guesses.roles  # even if the user has set it aside
        if measured and name not in [*times, *table.levels] and _counts_units(table.column(name)):
            yield Grouping(name, units_of(table, name, prepared.rows), "unknown")


def _counts_units(values: Vector) -> bool:
    """Whether they are 1, 2, ..., each a few times."""
    count = values.max()
    few_each = _FEWEST_NUMBERED <= count <= len(values) / 2 <= count * _LARGEST_NUMBERED / 2
    return bool(few_each and np.array_equal(np.unique(values), np.arange(1, count + 1)))


def grouping_by(table: Table, name: str, rows: Indices) -> Grouping:
    """By a column's values or, where these hardly repeat, by the stems of its labels."""
    found = Grouping(name, units_of(table, name, rows), _looks(table, name))
    if found.repeats or name not in table.levels:
        return found
    levels = table.levels[name]
    stems = [stem(label) for label in levels[:_STEMS_TRIED]]
    if len(set(stems)) in (1, len(stems)):
        return found
    serial = _are_serial(stems)
    by_stem = Grouping(name, stems_of(table, name, rows), "serial" if serial else "unknown", by_stem=True)
    return by_stem if by_stem.repeats and by_stem.count > 1 else found


def _looks(table: Table, name: str) -> Literal["subject", "serial", "class", "unknown"]:
    if vocabulary.names(_SUBJECT, name):
        return "subject"
    if vocabulary.names(vocabulary.IDENTIFIER, name) or vocabulary.names(vocabulary.OBSERVATION, name):
        return "serial"
    if vocabulary.names(vocabulary.CLASS, name) or vocabulary.names(vocabulary.TARGET, name):
        return "class"
    if table.guesses.reasons.get(name) == "class code":
        return "unknown" if _counts_units(table.column(name)) else "class"
    return "serial" if name in table.levels and _are_serial(table.levels[name][:100]) else "unknown"


def _are_serial(labels: Sequence[str]) -> bool:
    """One prefix, and a number."""
    matches = [_SERIAL_NAME.fullmatch(label) for label in labels]
    return all(matches) and len({match[1] for match in matches if match}) == 1
