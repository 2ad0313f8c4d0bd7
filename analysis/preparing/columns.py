"""Notices about columns: those left out of the PCA, and levels that could be merged."""

from collections.abc import Iterator

from pcascope.analysis.arrays import Indices
from pcascope.analysis.notices import Notice, Remedy, listed
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.preparing.categories import Merges, categories, level_counts
from pcascope.analysis.preparing.roles import is_numbered, quoted, with_role
from pcascope.analysis.preparing.screening import set_aside
from pcascope.analysis.preparing.spelling import spelling_variants
from pcascope.analysis.table import Table

MOST_ENCODED_LEVELS = 30
MOST_REMEDIES = 3


def unused_columns(table: Table, recipe: Recipe, roles: dict[str, Role]) -> Iterator[Notice]:
    """Guesses that keep a column out of the PCA, where the user has not decided."""
    decided = {
        *recipe.include,
        *recipe.encode,
        *recipe.metadata,
        *recipe.exclude,
        *recipe.remove,
        recipe.subject,
        recipe.time,
        recipe.label,
        recipe.target,
    }
    reasons = {
        name: why for name, why in table.guesses.reasons.items() if name in roles and name not in decided
    }
    yield from set_aside("empty", [name for name, why in reasons.items() if why == "empty"])
    # Nobody expects row names, below the blank corner of a header, to be analysed.
    row_names = "Column 1" if table.header and roles.get("Column 1") == "label" else None
    if aside := {name: why for name, why in reasons.items() if why != "empty" and name != row_names}:
        numeric = [name for name in aside if name not in table.levels or is_numbered(table, name)]
        yield Notice(
            f"Set aside: {listed([f'{name} ({why})' for name, why in aside.items()])}.",
            tuple(Remedy(f"Analyse “{name}”", roles={name: "variable"}) for name in numeric[:MOST_REMEDIES]),
        )
    most = min(MOST_ENCODED_LEVELS, len(table.cells) - 1)
    encodable: dict[str, Role] = {
        name: "category"
        for name, levels in table.levels.items()
        if roles[name] == "metadata"
        and name not in decided
        and name not in reasons
        and 2 <= len(levels) <= most
    }
    if encodable:
        text = f"Text stays out of the PCA unless it is encoded: {quoted(list(encodable))}."
        label = f"Encode {'it as a variable' if len(encodable) == 1 else 'them as variables'}"
        yield Notice(text, (Remedy(label, roles=encodable),))


def level_variants(
    table: Table, recipe: Recipe, roles: dict[str, Role], merges: Merges, rows: Indices
) -> Iterator[Notice]:
    """Offer to merge the spellings of one level, in columns that are analysed, predicted or coloured by."""
    for name in dict.fromkeys([*with_role(roles, "category", "target"), table.guesses.group]):
        if name is None or name not in table.levels:
            continue
        codes, levels = categories(table, name, rows, merges)
        counts = zip(levels, level_counts(codes, len(levels)).tolist(), strict=True)
        if variants := spelling_variants({level: count for level, count in counts if count}):
            pairs = listed([f"“{level}” for “{into}”" for level, into in variants.items()])
            merge = (*recipe.merge, *(f"{name}={level}={into}" for level, into in variants.items()))
            yield Notice(
                f"“{name}” seems to spell a level in several ways: {pairs}.",
                (Remedy("Merge them", {"merge": merge}),),
                "warning",
            )
