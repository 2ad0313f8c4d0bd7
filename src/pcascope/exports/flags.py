"""Options as the words of a command line."""

import re
import shlex
from collections.abc import Iterable

from pcascope.analysis.options import SETTINGS, Options

# What POSIX shells, PowerShell and cmd all take literally: as it stands, and between double quotes.
_PLAIN_WORD = re.compile(r"[\w+=:./-]+")
_QUOTABLE_WORD = re.compile(r'[^"“”„$`\\!\n]*')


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
            if isinstance(item, bool):
                words.append(flag(name if item else "no_" + name))
            else:
                words += [flag(name), str(item)]
    return words


def command_line(words: Iterable[str]) -> str:
    """For any of the usual shells. A word that they cannot agree on is quoted for a POSIX shell."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    return f'"{word}"' if _QUOTABLE_WORD.fullmatch(word) else shlex.quote(word)
