"""Text for Plotly, which would otherwise render users' markup and expand their %{templates}."""

import html
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Self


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
        parts = [Name(whole, 60) for whole in wholes]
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
    for alike in _sharing_a_form(forms):
        start = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False)))
        forms |= {name: _around(name, start, most) for name in alike}
    for alike in _sharing_a_form(forms):
        forms |= {name: name for name in alike}
    return forms


def _sharing_a_form(forms: dict[str, str]) -> list[list[str]]:
    names = defaultdict(list)
    for name, form in forms.items():
        names[form].append(name)
    return [alike for alike in names.values() if len(alike) > 1]


def _around(name: str, position: int, most: int) -> str:
    """The beginning, and the part from the word at this position."""
    head = most // 3
    start = max(position - head, *(name.rfind(gap, 0, position) + 1 for gap in " _.-"))
    if start <= head:
        return name if len(name) <= most else f"{name[: most - 1]}…"
    rest, room = name[start:], most - head - 1
    return f"{name[:head]}…{rest if len(rest) <= room else rest[:room] + '…'}"
