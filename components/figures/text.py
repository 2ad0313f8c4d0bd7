"""Text for Plotly, which would otherwise render users' markup and expand their %{templates}."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Self

TITLE_LENGTH = 200  # characters: a title is wrapped rather than shortened
_WORD = re.compile(r"[^\W_]+[\W_]*|[\W_]+")  # with the marks that follow it


def literal(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def literals(texts: Iterable[str]) -> list[str]:
    return [literal(text) for text in texts]


class Name(str):
    """A shortened, literal name that remembers the whole, so that styling.py can rename or lengthen it."""

    whole: str
    most: int  # characters
    is_column: bool  # or a variable; not a row or a group

    def __new__(cls, whole: str, most: int = 28, *, is_column: bool = True) -> Self:
        name = super().__new__(cls, literal(_shortened(whole, most)))
        name.whole, name.most, name.is_column = whole, most, is_column
        return name


class Names(str):
    """Several columns' names in one text, each of which can be renamed."""

    parts: list[Name]

    def __new__(cls, wholes: Iterable[str]) -> Self:
        parts = [Name(whole, TITLE_LENGTH) for whole in wholes]
        names = super().__new__(cls, ", ".join(parts))
        names.parts = parts
        return names


def short(text: str, most: int = 28) -> str:
    """A name that fits an axis."""
    return text if isinstance(text, Name) else Name(text, most)


def _shortened(text: str, most: int) -> str:
    """Both ends stay, since long names often differ only at one."""
    if len(text) <= most:
        return text
    level = len(text) - text.rfind(": ")  # of a dummy, which says more than its column's name
    end = level if level <= most - 5 else most // 3
    return f"{text[: most - end - 1]}…{text[-end:]}"


def told_apart(names: Collection[str], most: int) -> dict[str, str]:
    """Each of these different names with a short form that no other has."""
    forms = {name: _shortened(name, most) for name in names}
    # Names that begin alike are shortened alike, so that they can be compared.
    for family in _sharing({name: name[: most // 3] for name in names if len(name) > most}):
        if len({forms[name] for name in family}) < len(family):
            forms |= _what_differs(family, most)
    while alike := _sharing(forms):
        forms |= {name: name for some in alike for name in some}
    return forms


def _sharing(keys: dict[str, str]) -> list[list[str]]:
    names = defaultdict(list)
    for name, key in keys.items():
        names[key].append(name)
    return [alike for alike in names.values() if len(alike) > 1]


def _what_differs(family: list[str], most: int) -> dict[str, str]:
    """Of the words that all begin or end with, only as much stays as there is room for."""
    words = [_WORD.findall(name) for name in family]
    before = _shared_words(words)
    after = _shared_words([one[before:][::-1] for one in words])
    if before > 1 and all("".join(one[before:])[:1].isdigit() for one in words):
        before -= 1  # a number needs its noun: "plot 7"
    middles = ["".join(one[before : len(one) - after]).rstrip(" _([,-" if after else "") for one in words]
    start, end = "".join(words[0][:before]), "…" * (after > 0)
    room = max(most - max(map(len, middles)) - len(end), most // 5)
    start = start if len(start) <= room else f"{start[: room - 1]}…"
    return {name: start + middle + end for name, middle in zip(family, middles, strict=True)}


def _shared_words(names: list[list[str]]) -> int:
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False)))
