"""Where a term is tested: among the rows, within subjects, between subjects, or along a series."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcascope.analysis.algebra import inverse_root
from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.design import Design
from pcascope.analysis.groups.shuffling import Exchange
from pcascope.analysis.groups.terms import Term, indicators
from pcascope.analysis.removed import Removed, level_means

Kind = Literal["rows", "within", "between", "series"]

# A term with less than this share of its variation inside the subjects belongs to the subjects: an age.
_HARDLY_WITHIN = 0.1
# Waves whose frequencies differ by less than this factor count as equally large.
_NEIGHBOURING = 1.15


@dataclass(frozen=True)
class Stratum:
    """Turns the rows into units that may be exchanged if the term has no effect."""

    kind: Kind
    used: Mask  # of all rows
    codes: Indices  # of the used rows, from 0: the block that each stays in or, "between", its subject
    covariates: Matrix  # of all rows: what was removed from the table, as far as the blocks leave it
    design: Design

    @property
    def exchange(self) -> Exchange:
        if self.kind == "series":
            return Exchange(_neighbourhoods(self.design), flips=True)
        return Exchange(np.zeros(self.codes.max() + 1, np.intp) if self.kind == "between" else self.codes)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the units."""
        if self.kind == "series":
            return len(self.used) - len(self.design.lengths)
        return int(self.codes.max() if self.kind == "between" else len(self.codes) - self.codes.max() - 1)

    def units(self, columns: Matrix) -> Matrix:
        """Columns of all rows as centred columns of the units."""
        if self.kind == "series":  # left whole: closing up the rows that are not used would make jumps
            return np.asarray(self.design.coefficients(columns)[len(self.design.lengths) - 1 :])
        columns = columns if self.used.all() else columns[self.used]
        if self.kind == "between":
            columns = level_means(columns, self.codes)
        elif self.codes.any():
            return columns - level_means(columns, self.codes)[self.codes]
        return np.asarray(columns - columns.mean(axis=0))

    def in_time(self, waves: Matrix) -> Matrix:
        """The units of a series as rows again."""
        assert self.design.basis
        levels = np.zeros((len(self.design.lengths) - 1, waves.shape[1]))
        return np.asarray(self.design.basis.backward(np.vstack([levels, waves]).T).T)

    def levelled(self, response: Matrix, *, each_column: bool = False) -> Matrix:
        """A series' waves brought to one size, or its slow drift would drown all else."""
        if self.kind != "series":
            return response
        neighbours = self.exchange.blocks
        squares = level_means(np.square(response), neighbours)
        factors = inverse_root(squares if each_column else squares.mean(axis=1, keepdims=True))
        return np.asarray(response * factors[neighbours])


def among_rows(used: Mask, removed: Removed | None) -> Stratum:
    """For independent rows. They stay within the levels of a removed column."""
    n = len(used)
    codes, covariates = (
        (removed.codes, removed.basis) if removed else (np.zeros(n, np.intp), np.empty((n, 0)))
    )
    return Stratum("rows", used, _renumbered(codes[used]), covariates, Design.of_independent(n))


def stratum_for(term: Term, used: Mask, design: Design, removed: Removed | None) -> Stratum:
    if design.independent:
        return among_rows(used, removed)
    subjects, columns = _renumbered(design.units[used]), term.columns[used]
    inside = np.square(columns - level_means(columns, subjects)[subjects]).sum()
    kind: Kind = "within" if design.rows == "repeated" else "series"
    if inside < _HARDLY_WITHIN * np.square(columns).sum():
        kind = "between"
    covariates = removed.basis if removed else np.empty((len(used), 0))
    if removed and (kind == "between" or not design.is_between(removed.codes)):
        covariates = np.hstack([covariates, indicators(removed.codes, np.ones_like(used))])
    return Stratum(kind, used, subjects, covariates, design)


def names_the_subjects(codes: Indices, design: Design) -> bool:
    """Whether these groups are the subjects. That they differ is then a matter of their own rows."""
    known = codes >= 0
    as_many = len(np.unique(codes[known])) == len(np.unique(design.units[known]))
    return design.rows == "repeated" and as_many and design.is_between(codes)


def _renumbered(codes: Indices) -> Indices:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _neighbourhoods(design: Design) -> Indices:
    """For each wave, a number that it shares with those of nearly its frequency in its series."""
    assert design.basis
    lengths = design.basis.lengths
    frequencies = np.concatenate([np.arange(1, length) for length in lengths])
    steps = (np.log(frequencies) / np.log(_NEIGHBOURING)).astype(np.intp)
    return _renumbered(np.repeat(np.arange(len(lengths)), lengths - 1) * (steps.max(initial=0) + 1) + steps)
