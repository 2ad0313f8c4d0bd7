"""Options as the words of a command line."""

from pcascope.analysis.options import Options
from pcascope.analysis.options.view import View

SETTINGS = tuple(name for name in Options.model_fields if name not in View.model_fields)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def arguments(options: Options, start: Options | None = None) -> list[str]:
    """The words to add to a command that gives `start`, or the defaults, for it to give these options."""
    start = start or Options()
    words = []
    for name in SETTINGS:
        value, before = getattr(options, name), getattr(start, name)
        items, given = (value, before) if isinstance(value, tuple) else ([value], [before, None])
        for item in (item for item in items if item not in given):
            words += [flag(name), str(item)]
    return words
