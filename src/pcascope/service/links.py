"""Options as the query of an address, and back."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import get_args, get_origin
from urllib.parse import urlencode

from pydantic import ValidationError

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options

Query = dict[str, list[str]]

STORED = "stored:"
# gunicorn reads 4,094 bytes of a request's first line, which also holds the path.
_LONGEST_QUERY = 3000
_LONGEST_VALUE = 10_000


def link(table_id: str, query: Query) -> str:
    return f"t/{table_id}?{urlencode(query, doseq=True)}".removesuffix("?")


def parse_query(query: Mapping[str, list[str]], limits: Limits, fetch: Callable[[str], list[str]]) -> Options:
    """Unknown keys are ignored. `fetch` resolves the reference to a stored list."""
    values = {
        name: _value(name, fetch(texts[0].removeprefix(STORED)) if _is_reference(texts) else texts)
        for name, texts in query.items()
        if name in Options.model_fields and texts
    }
    return checked_options(values, limits)


def checked_options(values: Mapping[str, object], limits: Limits) -> Options:
    """Options from values that anyone may have written."""
    try:
        options = Options.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = first["loc"][0] if first["loc"] else "a setting"
        reason = first["msg"].replace("Input should", "it should")
        raise InputError(f"“{str(first['input'])[:60]}” is not a valid value for {name}: {reason}.") from None
    if options.permutations > limits.max_permutations:
        raise InputError(
            f"{options.permutations:,} permutations are more than this server's limit of "
            f"{limits.max_permutations:,} (PCASCOPE_MAX_PERMUTATIONS)."
        )
    return options


def to_query(options: Options, keep: Callable[[Sequence[str]], str]) -> Query:
    """The values that differ from the defaults. `keep` stores a list and gives its reference."""
    query: Query = {}
    for name, value in options.model_dump(exclude_defaults=True).items():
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
