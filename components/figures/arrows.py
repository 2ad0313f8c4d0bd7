"""Variables as arrows, and which of them are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.components.figures.text import literal, short
from pcascope.components.live import Live, Lookup, Rows
from pcascope.components.slots import Picked

_SECTORS = 12


@dataclass(frozen=True)
class Arrows:
    names: Sequence[str]
    tips: Matrix
    loadings: Matrix  # on the same axes

    @cached_property
    def strengths(self) -> Vector:
        """What the cut-off applies to."""
        return np.asarray(np.abs(self.loadings).max(axis=1))

    @cached_property
    def _lengths(self) -> Vector:
        return np.asarray(np.linalg.norm(self.tips, axis=1))

    @cached_property
    def _by_direction(self) -> list[Indices]:
        """The variables in each sector of the plane, longest first."""
        by_length = np.argsort(-self._lengths, kind="stable")
        x, y = self.tips[by_length, :2].T
        sectors = np.round(np.arctan2(y, x) / (2 * np.pi) * _SECTORS) % _SECTORS
        return [by_length[sectors == sector] for sector in range(_SECTORS)]

    def strongest(self, most: int, cutoff: float = 0) -> Indices:
        """Of those that pass, the longest of each direction in turn: a wide table's longest all agree."""
        leading = [members[self.strengths[members] >= cutoff][:most] for members in self._by_direction]
        chosen, turns = np.concatenate(leading), np.concatenate([np.arange(len(part)) for part in leading])
        return chosen[np.lexsort((-self._lengths[chosen], turns))[:most]]

    def rows(self, chosen: Indices, style: str) -> Rows:
        names = [self.names[at] for at in chosen]
        hover = [
            f"<b>{literal(name)}</b><br>loadings {x:.2f}, {y:.2f}"
            for name, (x, y) in zip(names, self.loadings[chosen], strict=True)
        ]
        texts = {"id": names, "text": [short(name) for name in names], "hover": hover}
        x, y = self.tips[chosen].T
        columns = {"x": x, "y": y, "key": self.strengths[chosen]}
        return Rows({**columns, **texts, "style": [style] * len(names)})

    def passing(self, most: int | Callable[[float], int], live: Live) -> Picked:
        """The strongest at each position of the cut-off, which may also decide how many."""
        chosen = live.by(
            "cutoff", lambda cutoff: self.strongest(most(cutoff) if callable(most) else most, cutoff).tolist()
        )
        each = [np.asarray(variables, dtype=np.intp) for variables in chosen.values]
        ever = np.unique(np.concatenate(each))
        *positions, current = (np.searchsorted(ever, np.asarray(v)).tolist() for v in (*each, chosen.current))
        return Picked(self.rows(ever, "arrow"), Lookup("cutoff", chosen.breaks, positions, current))
