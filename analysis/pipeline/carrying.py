"""Carries a user's choices over to another reading of the same file."""

from dataclasses import dataclass
from typing import get_args

from pcascope.analysis.notices import InputError, listed
from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.filters import chosen_rows
from pcascope.analysis.table import Table

_ROW_OPTIONS = {"drop_rows": "exclusion", "selected": "selection", "named_rows": "labelling"}
_ROLE_OPTIONS = ("include", "encode", "metadata", "exclude", "label", "target")
_NAMING_NO_COLUMN = {*ReadOptions.model_fields, *FILE_OPTIONS, "name", "find", "merge", "where"}


@dataclass(frozen=True)
class Carried:
    options: Options
    lost: tuple[str, ...]  # the choices that no longer apply, in words


def carried_over(options: Options, old: Table | None, new: Table) -> Carried:
    """Options that were chosen for the old table, as far as they apply to the new one.

    Without the old table, row numbers cannot be followed.
    """
    rows = _rows(options, old, new)
    columns = _columns(rows.options, old, new)
    levels = _levels(columns.options, new)
    return Carried(levels.options, rows.lost + columns.lost + levels.lost)


def _rows(options: Options, old: Table | None, new: Table) -> Carried:
    positions = old.rows_in(new).tolist() if old else []
    renumbered = {before + 1: after + 1 for before, after in enumerate(positions) if after >= 0}
    values, lost = {}, []
    for name, noun in _ROW_OPTIONS.items():
        numbers = getattr(options, name)
        values[name] = [renumbered[number] for number in numbers if number in renumbered]
        if gone := [str(number) for number in numbers if number not in renumbered]:
            lost.append(f"the {noun} of {'row' if len(gone) == 1 else 'rows'} {listed(gone)}")
    return Carried(options.changed(**values), tuple(lost))


def _columns(options: Options, old: Table | None, new: Table) -> Carried:
    """Any option that holds free text may name a column. Those of the roles always do."""
    vanished = old.positions.keys() - new.positions.keys() if old else set()
    values: dict[str, object] = {}
    lost: list[str] = []
    for name, value in options:
        is_text = str in get_args(Options.model_fields[name].annotation)
        if not value or not is_text or name in _NAMING_NO_COLUMN:
            continue
        texts = [value] if isinstance(value, str) else value
        if name in _ROLE_OPTIONS:
            gone = {text: f"the role of “{text}”" for text in texts if text not in new.positions}
        else:
            gone = {text: f"“{text}” as {name.replace('_', ' ')}" for text in texts if text in vanished}
        if gone:
            values[name] = None if isinstance(value, str) else [text for text in texts if text not in gone]
            lost += gone.values()
    return Carried(options.changed(**values), tuple(lost))


def _levels(options: Options, new: Table) -> Carried:
    """Merges and filters are tried in their order, since each may name a level that a merge has made."""
    fitting, lost = Recipe(), []
    for name, noun in (("merge", "merge"), ("where", "filter")):
        for text in getattr(options, name):
            tried = fitting.model_copy(update={name: (*getattr(fitting, name), text)})
            try:
                chosen_rows(new, tried, resolve_merges(new, tried))
            except InputError:
                lost.append(f"the {noun} “{text}”")
            else:
                fitting = tried
    return Carried(options.changed(merge=fitting.merge, where=fitting.where), tuple(lost))
