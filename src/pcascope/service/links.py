"""Options as the query of an address, and back."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import get_args, get_origin
from urllib.parse import urlencode

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.options.checking import checked_options as checked_options
from pcascope.service.formats import MIRRORS, differences, options_in_format
from pcascope.service.store import Store, TableFolder

Query = dict[str, list[str]]

STORED = "stored:"
# gunicorn reads 4,094 bytes of a request's first line, which also holds the path.
_LONGEST_QUERY = 3000
_LONGEST_VALUE = 10_000


def link(store: Store, table_id: str, options: Options) -> str:
    """The address of an analysis, from below the path prefix."""
    query = to_query(store, store.find(table_id), options)
    return f"t/{table_id}?{urlencode(query, doseq=True)}".removesuffix("?")


def parse_query(store: Store, folder: TableFolder, query: Mapping[str, list[str]]) -> Options:
    """Unknown keys are ignored."""
    values: dict[str, object] = {}
    for name, texts in query.items():
        if texts and name in MIRRORS:
            values[name] = texts[-1]
        elif texts and name in Options.model_fields:
            whole = folder.stored_list(texts[0].removeprefix(STORED)) if _is_reference(texts) else texts
            values[name] = _value(name, whole)
    return options_in_format(folder.format, values, store.settings.limits)


def to_query(store: Store, folder: TableFolder, options: Options) -> Query:
    """The values that differ from the table's defaults. Lists too long for an address are stored."""
    keep = partial(store.keep_list, folder)
    query: Query = {}
    for name, value in differences(options, folder.format).items():
        texts = [_text(item) for item in (value if isinstance(value, tuple) else [value])] or [""]
        query[name] = [STORED + keep(texts)] if _is_reference(texts) else texts
    for name in sorted(query, key=lambda name: -len(urlencode({name: query[name]}, doseq=True))):
        if len(urlencode(query, doseq=True)) > _LONGEST_QUERY and not _is_reference(query[name]):
            query[name] = [STORED + keep(query[name])]
    return query


def _is_reference(texts: Sequence[str]) -> bool:
    return len(texts) == 1 and texts[0].startswith(STORED)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _value(name: str, texts: list[str]) -> object:
    if max(map(len, texts)) > _LONGEST_VALUE:
        raise InputError(f"A value for {name} is longer than {_LONGEST_VALUE:,} characters.")
    is_list, is_optional = _shape(name)
    if texts == [""] and (is_list or is_optional):
        return None if is_optional else ()
    return texts if is_list else texts[-1]


@cache
def _shape(name: str) -> tuple[bool, bool]:
    """Whether an option is a list, and whether it may be None."""
    annotation = Options.model_fields[name].annotation
    choices = (annotation, *get_args(annotation))
    return any(get_origin(choice) is tuple for choice in choices), type(None) in choices
