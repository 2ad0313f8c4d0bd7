"""A command-line option for every setting of an analysis, generated from the model of them."""

import inspect
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from typer import Option

from pcascope.analysis.options import FILE_OPTIONS, SETTINGS, Options
from pcascope.exports.flags import flag

Command = TypeVar("Command", bound=Callable[..., None])

_WORDS = {int: "N", float: "NUMBER", str: "TEXT"}


def with_analysis_options(command: Command) -> Command:
    """Show typer one parameter a setting in place of the command's **values.

    Values arrive as text, or None where not given: the model alone converts and checks them.
    """
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    parameters = [*own, *map(_parameter, SETTINGS)]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def _parameter(name: str) -> inspect.Parameter:
    field = Options.model_fields[name]
    if field.annotation in (bool, bool | None):
        switch = Option(f"{flag(name)}/{flag('no_' + name)}", help=field.description)
        return _keyword(name, Annotated[bool | None, switch])
    repeats = get_origin(field.annotation) is tuple
    note = " Can be repeated." if repeats else "" if field.default is None else f" [default: {field.default}]"
    metavar = "FILE" if name in FILE_OPTIONS else "|".join(_choices(field.annotation))
    option = Option(flag(name), metavar=metavar, help=f"{field.description}{note}")
    return _keyword(name, Annotated[list[str] | None, option] if repeats else Annotated[str | None, option])


def _keyword(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _choices(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif isinstance(annotation, type) and annotation in _WORDS:
        yield _WORDS[annotation]
    else:
        for part in get_args(annotation):
            yield from _choices(part)
