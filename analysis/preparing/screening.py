"""Set aside the rows and columns that a PCA can do nothing with."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import extremes, gather, gather_named
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.table import Table

MIN_ROWS = 3


@dataclass(frozen=True)
class Screened:
    rows: Indices
    numeric: list[str]
    categorical: list[str]
    values: Matrix  # a writable copy of the numeric columns


def screen(
    table: Table,
    recipe: Recipe,
    rows: Indices,
    numeric: list[str],
    categorical: list[str],
    notices: list[Notice],
) -> Screened:
    """Sparse columns go first, then sparse rows, then the columns that are constant in the rest."""
    names = [*numeric, *categorical]
    _require_rows(len(rows), notices)
    values = gather_named(table, rows, names)
    missing = np.isnan(values)
    usable, kept = np.ones(len(names), dtype=bool), np.arange(len(rows))
    if missing.any():
        usable = _dense_columns(missing, names, recipe, notices)
        if usable.any():
            kept = _dense_rows(missing[:, usable], rows, recipe, notices)
            _require_rows(len(kept), notices)
    if len(kept) < len(rows):
        values = gather(values, kept, np.arange(len(names)))
    constant = usable & ~varies(values)
    notices += set_aside("constant", [names[at] for at in np.flatnonzero(constant)])
    columns = np.flatnonzero(usable & ~constant)
    numbers = columns[columns < len(numeric)]
    all_usable = len(numbers) == len(numeric)
    return Screened(
        rows[kept],
        numeric if all_usable else [names[at] for at in numbers.tolist()],
        [names[at] for at in columns[len(numbers) :]],
        values[:, : len(numeric)] if all_usable else gather(values, np.arange(len(kept)), numbers),
    )


def varies(values: Matrix) -> Mask:
    """Which columns differ by more than rounding."""
    lowest, highest = extremes(values)
    return np.asarray(highest - lowest > 2 * np.spacing(np.maximum(-lowest, highest)))


def set_aside(kind: str, names: list[str]) -> list[Notice]:
    """The notice about "constant" or "empty" columns, if there are any."""
    return [Notice(f"Set aside {counted(len(names), f'{kind} column')}: {quoted(names)}.")] if names else []


def refusal(cause: str, notices: list[Notice], *remedies: Remedy) -> InputError:
    """An error that also tells what was set aside on the way to it, and offers it back."""
    offered = (remedy for notice in notices for remedy in notice.remedies)
    return InputError(" ".join([cause, *(notice.text for notice in notices)]), *remedies, *offered)


def _require_rows(count: int, notices: list[Notice]) -> None:
    if count < MIN_ROWS:
        raise refusal(f"A PCA needs at least {MIN_ROWS} rows, and this table gives {count}.", notices)


def _dense_columns(missing: Mask, names: list[str], recipe: Recipe, notices: list[Notice]) -> Mask:
    gaps = missing.sum(axis=0)
    empty = gaps == len(missing)
    blank_rows = np.count_nonzero(missing.all(axis=1))
    sparse = ~empty & (gaps - blank_rows > recipe.max_missing * (len(missing) - blank_rows))
    asked_for = {*recipe.include, *recipe.encode}
    sparse[[at for at in np.flatnonzero(sparse) if names[at] in asked_for]] = False
    notices += set_aside("empty", [names[at] for at in np.flatnonzero(empty)])
    if gone := [names[at] for at in np.flatnonzero(sparse)]:
        why = f"over {recipe.max_missing:.0%} missing"
        text = f"Set aside {counted(len(gone), 'column')} with {why}: {quoted(gone)}."
        notices.append(Notice(text, (Remedy("Keep sparse columns", {"max_missing": 1.0}),)))
    return np.asarray(~(empty | sparse))


def _dense_rows(missing: Mask, rows: Indices, recipe: Recipe, notices: list[Notice]) -> Indices:
    gaps, p = missing.sum(axis=1), missing.shape[1]
    keep = gaps < p
    if recipe.missing == "drop":
        why, remedy = "missing cells", Remedy("Fill the missing cells", {"missing": "auto"})
        sparse = keep & (gaps > 0)
    else:
        why = f"over {recipe.max_row_missing:.0%} missing"
        remedy = Remedy("Keep sparse rows", {"max_row_missing": 1.0})
        sparse = keep & (gaps > recipe.max_row_missing * p)
    for gone, reason, remedies in ((~keep, "no values", ()), (sparse, why, (remedy,))):
        if numbers := [str(row + 1) for row in rows[gone].tolist()]:
            text = f"Set aside {counted(len(numbers), 'row')} with {reason}: {listed(numbers)}."
            notices.append(Notice(text, remedies, "warning" if len(numbers) > len(rows) / 2 else "info"))
    return np.flatnonzero(keep & ~sparse)
