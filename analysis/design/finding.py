"""The design of a table's rows: what the options say, and a guess at the rest."""

from dataclasses import replace

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design.candidates import (
    Grouping,
    grouping_by,
    groupings,
    running_numbers,
    time_columns,
)
from pcascope.analysis.design.columns import times_of
from pcascope.analysis.design.description import Design
from pcascope.analysis.design.evidence import evidence
from pcascope.analysis.design.guessing import best_subject, same_groups, seriality
from pcascope.analysis.design.offers import offers
from pcascope.analysis.design.replicates import replicates_anywhere, replicates_in_runs
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.options.inference import Rows
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.roles import require_subject_and_time
from pcascope.analysis.table import Table

_SHORTEST_SERIES = 10  # rows; a subject with fewer has repeated rows, whatever their order


def find_design(
    table: Table, recipe: Recipe, prepared: Prepared, rows: Rows | None, limits: Limits
) -> Design:
    """What `rows` and the recipe's subject and time leave open is guessed."""
    n, subject, time = len(prepared.rows), recipe.subject, recipe.time
    require_subject_and_time(table, subject, time)
    if rows == "independent" or not prepared.has_rows:
        return Design.of_independent(n)

    clocks = [time] if time else time_columns(table, prepared)
    times = {name: times_of(table, name, prepared.rows) for name in clocks}
    candidates = [] if subject else list(groupings(table, prepared, clocks))
    matrix = evidence(table, recipe, prepared, [*clocks, *(each.column for each in candidates)], limits)
    units = grouping_by(table, subject, prepared.rows) if subject else best_subject(matrix, candidates)
    if units is None and rows != "repeated":
        units = _several_series(matrix, candidates, times)
    clock, serial = _best_order(matrix, units.units if units else None, times)
    if units is None:
        if not (serial or time):
            times |= (numbers := running_numbers(table, prepared))
            in_order = (name for name in numbers if seriality(matrix, None, times[name], dated=False))
            if number := next(in_order, None):
                clock, serial = number, True
        if rows != "series" and not time:
            units = _unnamed(matrix, candidates, times[clock] if serial and clock else None)
        if units is None and rows == "repeated":
            units = _any_subject(candidates)
        if units:
            clock, serial = _best_order(matrix, units.units, times)
    if units and units.count in (1, n):  # as after keeping one subject, or averaging each one's rows
        units = None
        if rows == "repeated":
            return Design.of_independent(n)

    if rows is None:
        long = units is None or n >= _SHORTEST_SERIES * units.count
        rows = "series" if long and (serial or time) else "repeated" if units else "independent"
    if rows == "independent":
        return Design.of_independent(n)
    clock = time or clock
    design = Design.of(rows, prepared.tested, units.units if units else None, times[clock] if clock else None)
    design = replace(
        design, subject=units.column if units else None, by_stem=bool(units and units.by_stem), time=clock
    )
    return replace(design, notices=tuple(offers(design, averaged=bool(table.guesses.reading.average_by))))


def _tells_apart(units: Indices | None, times: Vector) -> bool:
    """Whether the rows of a unit have different times, but for a few."""
    moments = np.unique(times, return_inverse=True)[1]
    keys = moments if units is None else units * len(moments) + moments
    return len(np.unique(keys)) > 0.9 * len(keys)


def _several_series(matrix: Matrix, candidates: list[Grouping], times: dict[str, Vector]) -> Grouping | None:
    """Where each time occurs several times, the column that tells the series apart."""
    for values in times.values():
        if _tells_apart(None, values):
            return None
        for each in sorted(candidates, key=lambda each: each.count):
            if _tells_apart(each.units, values) and seriality(matrix, each.units, values):
                return each
    return None


def _unnamed(matrix: Matrix, candidates: list[Grouping], series_times: Vector | None) -> Grouping | None:
    """Replicates that only their likeness shows, unless a series or a column of classes explains it."""
    if series_times is not None and not _tells_apart(None, series_times):
        return None
    units = replicates_in_runs(matrix)
    if units is None and series_times is None:
        units = replicates_anywhere(matrix)
    if units is None or any(same_groups(units, each.units) for each in candidates if each.looks == "class"):
        return None
    return Grouping(None, units)


def _any_subject(candidates: list[Grouping]) -> Grouping:
    """For a user who says that there are subjects, where the rows do not show it."""
    if not candidates:
        raise InputError(
            "No column repeats as one of subjects would. Name it, or let the design be guessed.",
            Remedy("Guess the design", {"rows": None}),
        )
    return max(candidates, key=lambda each: (each.looks != "class", each.count))


def _best_order(matrix: Matrix, units: Indices | None, times: dict[str, Vector]) -> tuple[str | None, bool]:
    """The column of times, or None for the file's order; and whether the rows follow each other in it."""
    strengths = {name: seriality(matrix, units, values) for name, values in times.items()}
    distinct = [name for name, values in times.items() if _tells_apart(units, values)]
    by_file, by_best = seriality(matrix, units, None), max(strengths.values(), default=0)
    # A column that says the same as the file's order also knows the gaps in it.
    if named := [name for name in distinct if strengths[name] >= max(by_best, 0.9 * by_file)]:
        return named[0], by_best > 0
    if by_best > by_file:
        return max(strengths, key=strengths.__getitem__), True
    return None, by_file > 0
