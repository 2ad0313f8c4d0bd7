"""Categorical columns: their levels, merged and pooled, and their dummies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.roles import suggestion
from pcascope.analysis.table import Table

# For each column, the level that a merged level is counted as.
Merges = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Encoding:
    """The dummies of one column."""

    column: str
    levels: tuple[str, ...]
    shares: Vector  # of the rows that have a level
    dummy_of: dict[str, int]  # for each spelling that is known, its position in levels

    def positions(self, spellings: Sequence[str]) -> Indices:
        """The dummy of each spelling, or -1. Case and spacing count only where they tell levels apart."""
        loose: dict[str, int] = {}
        for spelling, dummy in self.dummy_of.items():
            key = _loose(spelling)
            loose[key] = dummy if loose.get(key, dummy) == dummy else -1
        found = [self.dummy_of.get(spelling, loose.get(_loose(spelling), -1)) for spelling in spellings]
        return np.array(found, dtype=np.intp)

    def codes(self, table: Table, rows: Indices) -> Indices:
        """The dummy of each row, or -1."""
        codes, spellings = categories(table, self.column, rows)
        return recoded(codes, self.positions(spellings))


def _loose(spelling: str) -> str:
    # A file that holds only "01" is read as numbers, one that also holds "A1" as text.
    try:
        return f"{float(spelling):.17g}"
    except ValueError:
        return folded(spelling)


def folded(text: str) -> str:
    """Text without the differences that people do not mean: case, spaces and underscores."""
    return "".join(text.casefold().replace("_", " ").split())


def recoded(codes: Indices, new_codes: Indices | list[int]) -> Indices:
    """Translate codes; -1 stays -1."""
    return np.append(np.asarray(new_codes, dtype=np.intp), -1)[codes]


def level_counts(codes: Indices, levels: int) -> Indices:
    return np.bincount(codes + 1, minlength=levels + 1)[1:]


def categories(
    table: Table, name: str, rows: Indices, merges: Merges | None = None
) -> tuple[Indices, Sequence[str]]:
    """A column as codes (-1 is missing) and all its levels, whether or not these rows have them."""
    column = table.column(name)
    values = column[rows]
    if name in table.levels:
        levels, positions = table.levels[name], values
    else:
        numbers = np.unique(column[~np.isnan(column)])
        levels = tuple(
            f"{number:.0f}" if number % 1 == 0 else repr(number) for number in (numbers + 0).tolist()
        )
        positions = np.searchsorted(numbers, values).astype(float)
    codes = np.where(np.isnan(values), -1, positions).astype(np.intp)
    if into := (merges or {}).get(name):
        merged: dict[str, int] = {}
        codes = recoded(codes, [merged.setdefault(into.get(level, level), len(merged)) for level in levels])
        levels = tuple(merged)
    return codes, levels


def resolve_merges(table: Table, recipe: Recipe) -> Merges:
    """Read each COLUMN=LEVEL=INTO against the real names, any of which may hold "=" itself."""
    merges: Merges = {}
    for text in recipe.merge:
        undo = Remedy("Forget this merge", {"merge": tuple(other for other in recipe.merge if other != text)})
        column, level, into = _read_merge(table, text, merges, undo)
        known = merges.setdefault(column, {})
        into = known.get(into, into)
        known.update({earlier: into for earlier, goal in known.items() if goal == level}, **{level: into})
    return merges


def _read_merge(table: Table, text: str, earlier: Merges, undo: Remedy) -> tuple[str, str, str]:
    problem = f"“{text}” is not a merge of the form COLUMN=LEVEL=INTO with a column of the table."
    for column, rest in _splits(text):
        if column in table.positions:
            levels = {*categories(table, column, np.arange(0))[1], *earlier.get(column, {}).values()}
            readings = [(level, into) for level, into in _splits(rest) if level in levels and into]
            if readings:
                return column, *max(readings, key=lambda reading: reading[1] in levels)
            if (level := rest.rpartition("=")[0]) and level not in levels:
                problem = f"“{column}” has no level “{level}” to merge.{suggestion(level, levels)}"
    raise InputError(problem, undo)


def _splits(text: str) -> list[tuple[str, str]]:
    """Every way to cut the text at an equals sign, the longest head first."""
    return [(text[:at], text[at + 1 :]) for at in reversed(range(len(text))) if text[at] == "="]


def fit_encoding(table: Table, name: str, rows: Indices, merges: Merges, pool_below: int) -> Encoding:
    codes, levels = categories(table, name, rows, merges)
    present, first, counts = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
    # Text gets its dummies in order of appearance, as in the exported script.
    order = np.argsort(first if name in table.levels else present)
    seen = {levels[present[at]]: int(counts[at]) for at in order}
    rare = {level for level, count in seen.items() if count < pool_below}
    pool = "(rare levels)"
    goal = {level: pool if level in rare and len(rare) > 1 else level for level in seen}
    totals: Counter[str] = Counter()
    for level, count in seen.items():
        totals[goal[level]] += count
    position = {level: at for at, level in enumerate(totals)}
    dummy_of = {level: position[goal[level]] for level in seen}
    dummy_of |= {level: dummy_of[into] for level, into in merges.get(name, {}).items() if into in seen}
    return Encoding(name, tuple(totals), np.array(list(totals.values())) / max(1, totals.total()), dummy_of)
