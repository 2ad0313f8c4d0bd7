"""Joining a sample sheet to a table by the observations' names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Role
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.reading.numerals import has_fractions
from pcascope.analysis.reading.roles import best_group
from pcascope.analysis.table import Table

JOINING = ("samples", "samples_sheet", "join_on", "join_by")
REMOVE = Remedy("Remove the sample sheet", dict.fromkeys(JOINING))
# What programs call the row numbers that they add.
_ADDED_NUMBERS = re.compile(r"column \d+|unnamed \d+|x|1|index|row ?names|row")
_MOST_TRIED = 30  # columns of each file


@dataclass(frozen=True)
class Match:
    """A column of the table and one of the sample sheet, and how far they agree."""

    mine: str
    theirs: str
    shared: int
    by_position: bool  # one of them only numbers the rows of its file

    @property
    def merit(self) -> tuple[bool, int, bool]:
        return not self.by_position, self.shared, _loosely(self.mine) == _loosely(self.theirs)


def _loosely(name: str) -> str:
    """Programs change case and punctuation, drop leading zeros, and R puts X before a digit."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]+", " ", name.casefold()).strip())


def _names(table: Table, column: str) -> list[str]:
    return table.texts(column, np.arange(len(table.cells)))


def _numbers_rows(table: Table, column: str) -> bool:
    names = _names(table, column)
    if not all(map(str.isdecimal, names)):
        return False
    counts_up = int(names[0]) < 2 and (np.diff([*map(float, names)]) == 1).all()
    return bool(counts_up or _ADDED_NUMBERS.fullmatch(_loosely(column)))


def _could_name(table: Table, column: str) -> bool:
    values = table.column(column)
    return column in table.levels or not has_fractions(values)


def names_columns(table: Table, sheet: Table) -> bool:
    """Whether the sheet lists the table's columns, which must then be the observations."""
    numeric = {_loosely(name) for name in table.names if name not in table.levels}
    keys = (name for name in sheet.names[:_MOST_TRIED] if not _numbers_rows(sheet, name))
    lists = ({*map(_loosely, _names(sheet, name))} for name in keys)
    as_written = table.guesses.reading.observations == "rows" and not table.long_columns
    labels = {_loosely(level) for levels in table.levels.values() for level in levels}
    return as_written and any(
        len(numeric & names) > max(2, len(numeric) / 2, len(labels & names)) for names in lists
    )


def best_match(table: Table, sheet: Table) -> Match | None:
    """The two columns that share the most names. Row numbers count only where nothing else matches."""
    options, roles = table.guesses.reading, table.guesses.roles
    for name, held, where, option in (
        (options.join_by, table, "table", "join_by"),
        (options.join_on, sheet, "sample sheet", "join_on"),
    ):
        if name and name not in held.positions:
            raise InputError(f"The {where} has no column named “{name}”.", Remedy("Find it", {option: None}))
    likely = dict.fromkeys([*sorted(roles, key=lambda name: roles[name] != "label"), *table.names[:10]])
    ours = _keys(table, options.join_by, list(likely))
    theirs = _keys(sheet, options.join_on, sheet.names)
    matches, distinct_rows = [], len({row.tobytes() for row in sheet.cells})
    for (mine, wanted), (name, offered) in product(ours.items(), theirs.items()):
        shared, same_title = len(wanted & offered), _loosely(mine) == _loosely(name)
        # Measurements share some whole numbers by chance, and a column of groups names no single row.
        measured = mine not in roles and not options.join_by
        sure = len(wanted) > 0.5 * len(table.cells) and shared >= (0.5 if same_title else 0.9) * len(wanted)
        names_rows = options.join_on or 2 * len(offered) >= distinct_rows
        if shared and names_rows and (sure or not measured):
            matches.append(
                Match(mine, name, shared, _numbers_rows(table, mine) or _numbers_rows(sheet, name))
            )
    return max(matches, key=lambda match: match.merit, default=None)


def _keys(table: Table, chosen: str | None, columns: Sequence[str]) -> dict[str, set[str]]:
    tried = [chosen] if chosen else [name for name in columns[:_MOST_TRIED] if _could_name(table, name)]
    return {name: {*map(_loosely, _names(table, name))} - {""} for name in tried}


def with_sheet(table: Table, sheet: Table) -> Table:
    """The table with the sheet's columns as metadata. Guesses that know the sheet already are kept."""
    guesses = table.guesses
    if guesses.joined_by and guesses.reading.join_on:
        mine, theirs = guesses.joined_by, guesses.reading.join_on
    elif match := best_match(table, sheet):
        mine, theirs = match.mine, match.theirs
    else:
        raise _no_match(table)
    wider, notices = _joined(table, sheet, mine, theirs)
    if not guesses.joined_by:
        added: dict[str, Role] = dict.fromkeys(wider.names[len(table.names) :], "metadata")
        update: dict[str, object] = {
            "roles": {mine: "metadata" if guesses.label else "label"} | guesses.roles | added,
            "reasons": guesses.reasons | ({} if mine in guesses.roles else {mine: "identifier"}),
            "group": best_group(wider, added, {}) or guesses.group,
        }
        guesses = guesses.model_copy(update=update)
    used = {"join_on": theirs, "join_by": mine, "samples_sheet": sheet.guesses.reading.sheet}
    reading = guesses.reading.model_copy(update=used)
    guesses = guesses.model_copy(
        update={"reading": reading, "sample_sheet": sheet.guesses, "joined_by": mine}
    )
    # The sheet's remedies would change how the table is read.
    notices += [Notice(f"Sample sheet: {notice.text}", level=notice.level) for notice in sheet.notices]
    return replace(
        wider,
        guesses=guesses,
        notices=(*table.notices, _matched(table, sheet, mine, theirs), *notices),
        sample_sheets=sheet.sheets,
        pandas_arguments=None,
    )


def _no_match(table: Table) -> InputError:
    if not (column := table.guesses.reading.join_by or table.guesses.label):
        return InputError(
            "The table has no column of names that the sample sheet could be joined by.", REMOVE
        )
    anew = [Remedy("Match other columns", {"join_by": None, "join_on": None})]
    chosen = table.guesses.reading.join_by or table.guesses.reading.join_on
    examples = listed(_names(table, column), 3)
    return InputError(
        f"No name in the sample sheet matches the table's observations ({examples}).",
        *anew * bool(chosen),
        REMOVE,
    )


def _matched(table: Table, sheet: Table, mine: str, theirs: str) -> Notice:
    where = f" (sheet “{sheet.guesses.reading.sheet}”)" if len(sheet.sheets) > 1 else ""
    text = f"Joined the sample sheet{where}: its column “{theirs}” matches the table's “{mine}”."
    if _numbers_rows(table, mine) and _numbers_rows(sheet, theirs):
        doubt = "Both only number the rows, so check that the two files list them in the same order."
        return Notice(f"{text} {doubt}", (REMOVE,), "warning")
    return Notice(text)


def _joined(table: Table, sheet: Table, mine: str, theirs: str) -> tuple[Table, list[Notice]]:
    """The table with the sheet's other columns at its end."""
    wanted, offered = _names(table, mine), _names(sheet, theirs)
    exact: dict[str, int] = {}
    loose: dict[str, list[str]] = {}
    for row, name in enumerate(offered):
        if name and not np.array_equal(
            sheet.cells[exact.setdefault(name, row)], sheet.cells[row], equal_nan=True
        ):
            raise InputError(
                f"The sample sheet has different rows for “{name}” in its column “{theirs}”.", REMOVE
            )
    for name in exact.keys() - set(wanted):
        loose.setdefault(_loosely(name), []).append(name)
    near = {key: exact[names[0]] for key, names in loose.items() if len(names) == 1}
    rows = np.array([exact.get(name, near.get(_loosely(name), -1) if name else -1) for name in wanted])

    added = [name for name in sheet.names if name != theirs]
    renamed = [f"{name} (sample sheet)" if name in table.positions else name for name in added]
    names = distinct_names([*table.names, *renamed])
    cells = np.empty((len(rows), len(names)), order="F")
    cells[:, : len(table.names)] = table.cells
    levels = dict(table.levels)
    for position, name in enumerate(added, len(table.names)):
        column = np.where(rows >= 0, sheet.column(name)[rows], np.nan)
        if name in sheet.levels:  # keep only the levels of the matched rows
            known = ~np.isnan(column)
            used, column[known] = np.unique(column[known], return_inverse=True)
            levels[names[position]] = tuple(sheet.levels[name][int(level)] for level in used)
        cells[:, position] = column

    notices = []
    if unmatched := [name or "(no name)" for name, row in zip(wanted, rows, strict=True) if row < 0]:
        how_many = counted(len(unmatched), "observation")
        text = f"The sample sheet has no row for {how_many}: {listed(unmatched, 10)}."
        notices.append(Notice(text, level="warning"))
    matched = set(rows.tolist())
    if unused := [name for name, row in exact.items() if row not in matched]:
        text = f"The table lacks {counted(len(unused), 'name')} of the sample sheet: {listed(unused, 10)}."
        notices.append(Notice(text))
    return replace(table, names=names, cells=cells, levels=levels, sample_columns=sheet.names), notices
