"""Which rows are compared, by what, and under which design."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.design import Design
from pcascope.analysis.groups.model import Model
from pcascope.analysis.groups.strata import Stratum, among_rows, names_the_subjects, stratum_for
from pcascope.analysis.groups.terms import (
    MOST_GROUPS,
    Term,
    groups_in,
    has_value,
    interaction,
    orthonormal,
    term_of,
)
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.observations.grouping import Categorical, Grouping
from pcascope.analysis.removed import Removed

_NO_SECOND = Remedy("Leave out the second factor", {"second_factor": None})
_MOST_CELLS = 200  # of two factors crossed


@dataclass(frozen=True)
class Question:
    column: Grouping
    used: Mask
    design: Design
    removed: Removed | None = None
    second: Grouping | None = None

    @classmethod
    def about(
        cls, column: Grouping, design: Design, removed: Removed | None = None, second: Grouping | None = None
    ) -> "Question":
        """Over the rows that have a value. Raises InputError where there is nothing to compare."""
        used = has_value(column) & (has_value(second) if second else True)
        if isinstance(column, Categorical) and not design.independent:
            design = Design.of_independent(len(used)) if names_the_subjects(column.codes, design) else design
        _check(column, used, removed)
        question = cls(column, used, design, removed, second)
        if second:
            _check(second, used, removed, _NO_SECOND)
            if (question.terms[0].columns.shape[1] + 1) * (len(groups_in(second, used)) or 2) > _MOST_CELLS:
                raise InputError(f"“{column.name}” and “{second.name}” cross in too many ways.", _NO_SECOND)
        return question

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The column, then any second factor."""
        return tuple(term_of(each, self.used) for each in (self.column, self.second) if each)

    @cached_property
    def all_terms(self) -> tuple[Term, ...]:
        """The same, followed by their interaction."""
        crossed = [interaction(self.terms[0], self.terms[1], self.used)] if self.second else []
        return (*self.terms, *crossed)

    @property
    def codes(self) -> Indices:
        return groups_in(self.column, self.used)

    def between(self, first: int, second: int) -> "Question":
        """The same question of two of the groups."""
        assert isinstance(self.column, Categorical)
        return replace(self, used=self.used & np.isin(self.column.codes, (first, second)))

    def stratum(self, at: int = 0) -> Stratum:
        return stratum_for(self.all_terms[at], self.used, self.design, self.removed)

    def models(self, response: Matrix, at: int = 0) -> tuple[Model, Model]:
        """For a term: the model that gives its size, and the one that tests it.

        Each factor is taken after the other, and their interaction after both. Sizes are those among the
        rows, also where the test is made of subjects' means or of waves.
        """
        term, stratum = self.all_terms[at], self.stratum(at)
        earlier = [each for each in self.terms if each is not term]
        later = [each for each in self.all_terms[2:] if each is not term]
        tested = Model.of(response, stratum, term, earlier, later)
        if stratum.kind in ("rows", "within"):
            return tested, tested
        return Model.of(response, among_rows(self.used, self.removed), term, earlier, later), tested

    def refusal(self, tested: Model) -> InputError:
        """Why the column's own model cannot be tested."""
        name = self.column.name
        if self.second and not tested.freedom[0]:
            return InputError(f"“{name}” cannot be told apart from “{self.second.name}”.", _NO_SECOND)
        if tested.stratum.kind == "between":
            unit = "series" if self.design.rows == "series" else "subjects"
            return InputError(f"“{name}” varies only between whole {unit}, and these are too few to test it.")
        return InputError(f"There are too few rows to test “{name}”.", *([_NO_SECOND] if self.second else []))


def _contrasts_left(column: Grouping, used: Mask, removed: Removed) -> int:
    """How many of the column's contrasts survive the removal."""
    stratum = among_rows(used, removed)
    covariates = orthonormal(stratum.units(stratum.covariates))
    return int(orthonormal(stratum.units(term_of(column, used).columns), covariates).shape[1])


def leaves_groups(column: Grouping, groups: Grouping | None) -> bool:
    """Whether a column could be removed from the table without taking any of the groups' differences."""
    used = has_value(column)
    if not used.all() or 2 * len(groups_in(column, used)) > len(used):
        return False
    if groups is None or len(groups_in(groups, used := has_value(groups))) > MOST_GROUPS:
        return groups is None or groups.name != column.name
    if isinstance(column, Categorical):
        removed = Removed((column.name,), column.codes, np.empty((len(used), 0)))
    else:
        removed = Removed((column.name,), np.zeros(len(used), np.intp), term_of(column, used).columns)
    return _contrasts_left(groups, used, removed) == int(term_of(groups, used).columns.shape[1])


def _check(column: Grouping, used: Mask, removed: Removed | None, *remedies: Remedy) -> None:
    name, levels = column.name, len(groups_in(column, used))
    values = (column.codes if isinstance(column, Categorical) else column.values)[used]
    if not len(values):
        raise InputError(f"No row that could be compared has a value of “{name}”.", *remedies)
    if values.min() == values.max():
        raise InputError(f"“{name}” is the same in every row, so there is nothing to compare.", *remedies)
    if levels == len(values):
        raise InputError(f"“{name}” is different in every row, so it forms no groups.", *remedies)
    if levels > MOST_GROUPS:
        raise InputError(f"“{name}” has {levels:,} groups; at most {MOST_GROUPS} are compared.", *remedies)
    if removed and not _contrasts_left(column, used, removed):
        cause = "was removed" if name in removed.columns else "is confounded with what was removed"
        others = tuple(each for each in removed.columns if each != name and name in removed.columns)
        raise InputError(
            f"“{name}” {cause}, so no difference in it is left.", Remedy("Put it back", {"remove": others})
        )
