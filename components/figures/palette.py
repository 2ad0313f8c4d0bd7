"""Each group's name, colour, symbol and place, as the user has chosen them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.options.figure_style import FigureStyle, entries
from pcascope.components.figures.text import Name
from pcascope.components.figures.theme import GROUP_COLOURS, SYMBOLS
from pcascope.components.slots import Spec

MOST_IN_LEGEND = 2 * len(GROUP_COLOURS)
_MISSING_COLOUR = "#a9b1bf"  # pale in both themes
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Group:
    code: int  # in its Categorical; -1 is missing
    key: str  # in the options
    column: str
    level: str
    name: str
    colour: str
    symbol: str
    hidden: bool

    @cached_property
    def label(self) -> "GroupName":
        label = GroupName(self.name, _LONGEST_NAME, is_column=False)
        label.group = self
        return label

    def legend_entry(self) -> Spec:
        return {"name": self.label, "legendgroup": self.key, "visible": "legendonly" if self.hidden else True}


class GroupName(Name):
    """By this, styling.py finds the groups that a figure shows."""

    group: Group


@dataclass(frozen=True)
class Palette:
    column: Categorical
    groups: tuple[Group, ...]  # those that occur, in the user's order

    def __getitem__(self, code: int) -> Group:
        return self._by_code[code]

    @cached_property
    def _by_code(self) -> dict[int, Group]:
        return {group.code: group for group in self.groups}

    @property
    def fits_legend(self) -> bool:
        return len(self.groups) <= MOST_IN_LEGEND


def group_colour(code: int) -> str:
    """By the level's place in the whole column, so that no filter changes it."""
    return _MISSING_COLOUR if code < 0 else GROUP_COLOURS[code % len(GROUP_COLOURS)]


def palette(column: Categorical, style: FigureStyle, *, by_symbol: bool = False) -> Palette:
    """Groups differ in colour, and in symbol once the colours run out. `by_symbol`, they all do."""
    names, colours, symbols, places = map(
        entries, (style.group_name, style.group_colour, style.group_symbol, style.group_place)
    )
    hidden = set(style.hidden_groups)
    present = (np.flatnonzero(np.bincount(column.codes + 1)) - 1).tolist()
    groups = []
    for at, code in enumerate(sorted(present, key=lambda code: code < 0)):
        level = "(missing)" if code < 0 else column.levels[code]
        key = f"{column.name}:{level}"
        turn = at if by_symbol else 2 * (max(code, 0) // len(GROUP_COLOURS))
        look = colours.get(key, group_colour(code)), symbols.get(key, SYMBOLS[turn % len(SYMBOLS)])
        groups.append(Group(code, key, column.name, level, names.get(key, level), *look, key in hidden))
    groups.sort(key=lambda group: float(places.get(group.key, "inf")))
    return Palette(column, tuple(groups))
