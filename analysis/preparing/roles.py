"""What each column is for."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from pcascope.analysis.notices import InputError, Remedy, listed
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.preparing.blocks import by_level
from pcascope.analysis.table import Table

# Where a column is named twice, the later option wins.
_ROLE_OF_OPTION: dict[str, Role] = {
    "include": "variable",
    "encode": "category",
    "metadata": "metadata",
    "exclude": "ignored",
    "label": "label",
    "target": "target",
}


def resolve_roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    """The role of every column, in the table's order: the guesses, overridden by the recipe."""
    roles: dict[str, Role] = dict.fromkeys(table.names, "variable")
    for name, guessed in table.guesses.roles.items():
        displaced = (guessed == "label" and recipe.label) or (guessed == "target" and recipe.target)
        if name in roles:
            roles[name] = "metadata" if displaced else guessed
    for option, role in _ROLE_OF_OPTION.items():
        given = getattr(recipe, option)
        for name in [given] if isinstance(given, str) else given or ():
            if name not in roles:
                rest = None if isinstance(given, str) else tuple(other for other in given if other != name)
                raise no_such_column(table, name, {option: rest})
            roles[name] = role
    for name in filter(None, (*recipe.remove, recipe.time, recipe.subject)):
        if roles.get(name) in ("variable", "category"):
            roles[name] = "metadata"
    for name in table.levels:
        if roles[name] == "variable" and not is_numbered(table, name):
            roles[name] = "category"
    return roles


def no_such_column(table: Table, name: str, without: dict[str, object]) -> InputError:
    """`without` holds the options as they would be if they did not name the column."""
    text = f"The table has no column named “{name}”.{suggestion(name, table.names)}"
    return InputError(text, Remedy("Forget this column", without))


def require_subject_and_time(table: Table, subject: str | None, time: str | None) -> None:
    for option, name in (("subject", subject), ("time", time)):
        if name and name not in table.positions:
            raise no_such_column(table, name, {option: None})


def is_numbered(table: Table, name: str) -> bool:
    """Whether a text column holds numbers, which were taken for identifiers."""
    return table.guesses.reasons.get(name) == "identifier" and all(map(str.isdecimal, table.levels[name]))


def with_numbers(table: Table, roles: dict[str, Role]) -> Table:
    """The table with numbers again in the identifiers that are to be analysed."""
    names = [name for name in table.levels if roles[name] == "variable"]
    if not names:
        return table
    cells = np.array(table.cells, order="F")
    for name in names:
        cells[:, table.positions[name]] = by_level(table.column(name), [*map(float, table.levels[name])])
    levels = {name: levels for name, levels in table.levels.items() if name not in names}
    return replace(table, cells=cells, levels=levels)


def with_role(roles: dict[str, Role], *wanted: Role) -> list[str]:
    return [name for name, role in roles.items() if role in wanted]


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the names closest to a mistyped one, or nothing."""
    by_folded = {other.casefold(): other for other in known}
    close = [f"“{by_folded[match]}”" for match in get_close_matches(name.casefold(), by_folded, 3)]
    return f" Did you mean {' or '.join(close)}?" if close else ""


def quoted(names: Iterable[str]) -> str:
    """Names for a sentence: “a”, “b” and 3 more. Of long names, fewer are shown."""
    marked = [f"“{name}”" for name in names]
    fitting = np.count_nonzero(np.cumsum([len(name) for name in marked[:5]]) <= 80)
    return listed(marked, max(1, int(fitting)))
