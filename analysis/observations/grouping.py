"""A column as groups or as numbers, and the names of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import is_whole
from pcascope.analysis.preparing.categories import categories, resolve_merges
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.table import Table

FEW_VALUES = 12
MOST_CLASS_CODES = 100


@dataclass(frozen=True)
class Categorical:
    name: str
    codes: Indices  # positions in levels; -1 is missing
    levels: Sequence[str]  # of the whole column, so that a filter changes no group's code


@dataclass(frozen=True)
class Numeric:
    name: str
    values: Vector  # NaN is missing


Grouping = Categorical | Numeric


def grouping(table: Table, name: str, rows: Indices, recipe: Recipe | None = None) -> Grouping:
    """A column at these rows of the table. With a recipe, its merged levels count as one."""
    merges = resolve_merges(table, recipe) if recipe else {}
    encoded = recipe is not None and name in recipe.encode
    if encoded or name in table.levels or name in merges or _holds_codes(table, name):
        return Categorical(name, *categories(table, name, rows, merges))
    return Numeric(name, table.column(name)[rows])


def _holds_codes(table: Table, name: str) -> bool:
    column = table.column(name)
    if not is_whole(column[:, None]):
        return False
    present = column[~np.isnan(column)]
    coded = name == table.guesses.group or table.guesses.reasons.get(name) == "class code"
    most = MOST_CLASS_CODES if coded else min(FEW_VALUES, len(present) // 2)
    return all(0 < len(np.unique(part)) <= most for part in (present[:1000], present))


def label_column(table: Table, recipe: Recipe) -> str | None:
    return next(iter(with_role(resolve_roles(table, recipe), "label")), None)


def row_labels(table: Table, recipe: Recipe, rows: Indices) -> list[str]:
    """Names of these rows of the table. A row without one goes by its number, from 1."""
    column = label_column(table, recipe)
    texts = table.texts(column, rows) if column else [""] * len(rows)
    return [text or str(row + 1) for text, row in zip(texts, rows.tolist(), strict=True)]
