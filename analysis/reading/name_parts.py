"""Groups from the parts of names such as WT_day3_rep1."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcascope.analysis.notices import InputError, Notice, Remedy, listed
from pcascope.analysis.options.recipe import Role
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.reading.levels import natural
from pcascope.analysis.reading.roles import best_group
from pcascope.analysis.table import Table

_SKIPPED = ("", "-")
_MOST_GROUPS = 12
_MOST_NAMES = 2000  # that are searched for groups unasked


def _split(names: Sequence[str]) -> list[list[str]]:
    """At the first of these marks that most names have, or else between letters and digits."""
    for mark in "_-. ":
        if 2 * sum(mark in name for name in names) > len(names):
            return [name.split(mark) for name in names]
    return [re.findall(r"\d+|\D+", name) for name in names]


def with_name_parts(table: Table, titles: Sequence[str]) -> Table:
    """The table with a column of metadata for each part of the label that has a title."""
    label = table.guesses.label
    if not titles or table.matrix:
        return table
    if label is None:
        raise InputError(
            "The table has no column of names to take groups from.", Remedy("Do without", {"name_parts": []})
        )
    parts = _split(table.texts(label, np.arange(len(table.cells))))
    wanted = [at for at, title in enumerate(titles) if title.strip() not in _SKIPPED]
    names = distinct_names([*table.names, *(titles[at] for at in wanted)])[len(table.names) :]
    levels, columns = dict(table.levels), []
    for name, at in zip(names, wanted, strict=True):
        cells = [row[at] if at < len(row) else "" for row in parts]
        levels[name] = tuple(sorted(set(cells) - {""}, key=natural))
        positions = {level: position for position, level in enumerate(levels[name])}
        columns.append([positions.get(cell, np.nan) for cell in cells])
    wider = replace(
        table,
        names=(*table.names, *names),
        cells=np.vstack([table.cells.T, *columns]).T,
        levels=levels,
    )
    added: dict[str, Role] = dict.fromkeys(names, "metadata")
    known = names[0] in table.guesses.roles if names else True  # stored guesses have the group already
    group = table.guesses.group if known else best_group(wider, added, {}) or table.guesses.group
    update = {"roles": table.guesses.roles | added, "group": group}
    return replace(wider, guesses=table.guesses.model_copy(update=update))


def offer_name_parts(table: Table) -> list[Notice]:
    """Where nothing else sorts the observations into groups, and a part of their names would."""
    label = table.guesses.label
    if table.guesses.group or label not in table.levels or label in table.guesses.reasons:
        return []
    parts = _split(table.levels[label]) if len(table.levels[label]) <= _MOST_NAMES else []
    if len({len(row) for row in parts}) != 1 or len(parts[0]) < 2:
        return []
    counts = [Counter(part) for part in zip(*parts, strict=True)]
    groups = [
        at for at, count in enumerate(counts) if 2 <= len(count) <= _MOST_GROUPS and min(count.values()) > 1
    ]
    worded = [at for at in groups if not all(map(str.isdigit, counts[at]))]
    if not worded:
        return []
    titles = [f"Name part {at + 1}" if at in groups else "-" for at in range(groups[-1] + 1)]
    text = f"The observations' names seem to hold groups: {listed(sorted(counts[worded[0]], key=natural))}."
    return [Notice(text, (Remedy("Make groups from the names", {"name_parts": titles}),))]
