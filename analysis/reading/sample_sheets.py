"""Joining a sample sheet to a table by the observations' names."""

import re
from dataclasses import replace

import numpy as np

from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Role
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.reading.roles import best_group
from pcascope.analysis.table import Table

REMOVE = Remedy("Remove the sample sheet", {"samples": None, "join_on": None})


def _loosely(name: str) -> str:
    """Programs change case and punctuation, drop leading zeros, and R puts X before a digit."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]+", " ", name.casefold()).strip())


def _names(table: Table, column: str) -> list[str]:
    return table.texts(column, np.arange(len(table.cells)))


def names_columns(table: Table, sheet: Table) -> bool:
    """Whether the sheet lists the table's columns, which must then be the observations."""
    numeric = {_loosely(name) for name in table.names if name not in table.levels}
    lists = ({*map(_loosely, _names(sheet, name))} for name in sheet.names[:50] if name in sheet.levels)
    as_written = table.guesses.reading.observations == "rows" and not table.long_columns
    labels = {_loosely(level) for levels in table.levels.values() for level in levels}
    return as_written and any(
        len(numeric & names) > max(2, len(numeric) / 2, len(labels & names)) for names in lists
    )


def with_sheet(table: Table, sheet: Table) -> Table:
    """The table with the sheet's columns as metadata. Guesses that know the sheet already are kept."""
    guesses = table.guesses
    if guesses.joined_by and guesses.reading.join_on:
        wider, notices = _joined(table, sheet, guesses.joined_by, guesses.reading.join_on)
    else:
        mine, theirs = _guess_keys(table, sheet, guesses.reading.join_on)
        wider, notices = _joined(table, sheet, mine, theirs)
        added: dict[str, Role] = dict.fromkeys(wider.names[len(table.names) :], "metadata")
        update = {
            "reading": guesses.reading.model_copy(update={"join_on": theirs}),
            "roles": guesses.roles | added,
            "group": best_group(wider, added, {}) or guesses.group,
            "sample_sheet": sheet.guesses,
            "joined_by": mine,
        }
        guesses = guesses.model_copy(update=update)
    # The sheet's remedies would change how the table is read.
    notices += [Notice(f"Sample sheet: {notice.text}", level=notice.level) for notice in sheet.notices]
    return replace(wider, guesses=guesses, notices=(*table.notices, *notices), pandas_arguments=None)


def _guess_keys(table: Table, sheet: Table, join_on: str | None) -> tuple[str, str]:
    """The table's column and the sheet's column that share the most names."""
    roles, reasons = table.guesses.roles, table.guesses.reasons
    ours = [
        name for name in roles if name in table.levels or reasons.get(name) in ("identifier", "row number")
    ]
    if not ours:
        raise InputError("The table has no column of names that the sample sheet could be joined by.", REMOVE)
    ours = sorted(ours, key=lambda name: roles[name] != "label")[:20]
    if join_on and join_on not in sheet.positions:
        raise InputError(
            f"The sample sheet has no column named “{join_on}”.", Remedy("Find it", {"join_on": None})
        )
    theirs = [join_on] if join_on else sheet.names[:50]
    offered = {name: {*map(_loosely, _names(sheet, name))} - {""} for name in theirs}
    shared: dict[tuple[str, str], int] = {}
    for mine in ours:
        wanted = {*map(_loosely, _names(table, mine))}
        shared |= {(mine, name): len(wanted & names) for name, names in offered.items()}
    mine, name = max(shared, key=shared.__getitem__)
    if not shared[mine, name]:
        examples = listed(_names(table, mine), 3)
        raise InputError(
            f"No name in the sample sheet matches the table's observations ({examples}).", REMOVE
        )
    return mine, name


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
