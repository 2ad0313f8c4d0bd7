"""The rows that the user has chosen to analyse."""

import math
import re

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import by_level
from pcascope.analysis.preparing.categories import Merges, categories
from pcascope.analysis.preparing.roles import quoted, suggestion
from pcascope.analysis.table import Table

_DECIMAL_COMMA = re.compile(r"\s*-?(0,\d+|\d+,(\d\d?|\d{4,}))\s*")  # not 1,500, which may be either
_COMPARISONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def chosen_rows(table: Table, recipe: Recipe, merges: Merges) -> tuple[Indices, list[Notice]]:
    """Rows that pass the filters and were not left out."""
    total = len(table.cells)
    keep, notices = passing_rows(table, recipe.where, merges), []
    if recipe.where:
        text = f"Filtered by {quoted(recipe.where)}: {keep.sum():,} of {counted(total, 'row')} remain."
        notices.append(Notice(text, (Remedy("Use all rows", {"where": ()}),)))
    if numbers := sorted(set(recipe.drop_rows)):
        restore = Remedy("Restore the rows left out", {"drop_rows": ()})
        if numbers[-1] > total:
            raise InputError(f"Row {numbers[-1]:,} cannot be left out: the table has {total:,}.", restore)
        keep[np.array(numbers) - 1] = False
        text = f"Left out {counted(len(numbers), 'row')}: {listed([str(number) for number in numbers])}."
        notices.append(Notice(text, (restore,)))
    return np.flatnonzero(keep), notices


def passing_rows(table: Table, filters: tuple[str, ...], merges: Merges) -> Mask:
    """Levels of one column are alternatives; all other filters must hold together."""
    keep = np.ones(len(table.cells), dtype=bool)
    alternatives: dict[str, Mask] = {}
    for text in filters:
        undo = Remedy("Remove this filter", {"where": tuple(other for other in filters if other != text)})
        column, operator, passing = _apply_filter(table, text, merges, undo)
        if operator == "=":
            alternatives[column] = alternatives.get(column, passing) | passing
        else:
            keep &= passing
    for passing in alternatives.values():
        keep &= passing
    return keep


def _apply_filter(table: Table, text: str, merges: Merges, undo: Remedy) -> tuple[str, str, Mask]:
    """The filter's column and operator, and the rows that pass. Names may hold operators themselves."""
    problem = f"“{text}” is not a column of the table followed by =, !=, <, <=, > or >= and a value."
    for match in reversed(list(re.finditer("(?=([<>!]?=|[<>](?!=)))", text))):
        operator = match[1]
        head, value = text[: match.start()], text[match.start() + len(operator) :]
        column = head if head in table.positions else head.strip()
        if column not in table.positions:
            continue
        cells = table.column(column)
        number = _as_number(value.replace(",", ".") if _DECIMAL_COMMA.fullmatch(value) else value)
        if operator in ("=", "!=") and (column in table.levels or column in merges):
            codes, levels = categories(table, column, np.arange(len(cells)), merges)
            level = value if value in levels else value.strip()
            level = merges.get(column, {}).get(level, level)
            if level in levels:
                return column, operator, _COMPARISONS[operator](codes, levels.index(level))
            problem = f"“{column}” has no level “{level}”.{suggestion(level, levels)}"
        elif column in table.levels:
            problem = f"“{column}” holds text, so it cannot be filtered with {operator}."
        elif math.isnan(number):
            problem = f"“{column}” holds numbers, and “{value}” is not one."
        else:
            return column, operator, _COMPARISONS[operator](cells, number)
    raise InputError(problem, undo)


def as_numbers(table: Table, name: str, rows: Indices) -> Vector:
    """A column that should hold numbers, although it may have been read as text."""
    cells = table.column(name)[rows]
    return by_level(cells, [*map(_as_number, table.levels[name])]) if name in table.levels else cells


def _as_number(text: str) -> float:
    """The finite number that the text spells, or NaN."""
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan
