"""The steps from a grid to a table: orientation, the types of the columns, a pivot, and roles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcascope.analysis.arrays import Mask
from pcascope.analysis.notices import Notice, Remedy, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import codes, columns, header, likeness, long, orientation, roles
from pcascope.analysis.reading.cell_types import typed_columns
from pcascope.analysis.reading.frame import Frame, as_written, transposed
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.levels import encode_text
from pcascope.analysis.reading.name_parts import offer_name_parts
from pcascope.analysis.reading.numerals import Notation
from pcascope.analysis.reading.sheets import Sheet
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.table import Guesses, Table


def shaped(reading: Reading, grid: Grid, notation: Notation) -> tuple[Table, columns.Tally, Mask]:
    """The table, the kinds of its cells before any pivot, and which of those columns are text."""
    frame = _frame(reading, grid, notation)
    tally = columns.Tally.of(frame)
    own_codes = codes.declared_codes(reading.options.missing_in, None)
    codes.mark_missing(frame, tally, own_codes, notation)
    is_text = typed_columns(reading, frame, tally, notation)
    table = Table(
        frame.names,
        frame.values,
        encode_text(frame, is_text, reading.options.missing_codes, own_codes),
        Guesses(reading=reading.options, roles={}, reasons={}, group=None),
        header=tuple(tuple(row[: header.CORNER]) for row in grid.header),
        origins=frame.origins,
    )
    pivot, notices = _pivot(reading, table)
    measured = np.array([name == pivot.values for name in frame.names]) & ~is_text if pivot else ~is_text
    columns.refuse_infinities(frame, tally, measured, reading.options)
    reading.notices += notices + columns.cell_notices(frame, tally, measured, reading.options)
    text_columns, described = tuple(table.levels), frame.names[: frame.annotations]
    if pivot:
        table, described, notices = long.pivoted(
            table, pivot, reading.options.replicates == "keep", reading.limits
        )
        reading.notices += notices
        for name in own_codes.keys() & set(table.names) - {*frame.names}:
            column = table.column(name)
            column[np.isin(column, replace(notation, missing_codes=own_codes[name]).missing_numbers)] = np.nan
    if not reading.training:
        codes.declared_codes(reading.options.missing_in, [*frame.names, *table.names])
    label = table.names[0] if pivot or frame.label_column else None
    guesses = reading.stored or _guesses(reading, table, described, label, text_columns)
    return replace(table, guesses=guesses, notices=guesses.notices), tally, is_text


def _frame(reading: Reading, grid: Grid, notation: Notation) -> Frame:
    outline = orientation.Outline.of(grid)
    if reading.options.observations is None:
        long_table = reading.options.layout == "long" or reading.options.pivot_columns
        in_columns, notices = (False, []) if long_table else orientation.guess_observations(outline)
        reading.settle(observations="columns" if in_columns else "rows")
        reading.notices += notices
    if reading.options.observations == "rows":
        frame = as_written(grid)
        reading.notices += _hidden_columns(grid, frame.names)
        return frame
    reading.notices += [Notice(notice.text) for notice in _hidden_columns(grid, grid.names)]
    left, above = reading.options.annotation_columns, reading.options.annotation_rows
    details: tuple[str, ...] = ()
    if reading.stored:
        left, details = left or 0, reading.stored.detail_columns
    elif left is None or (reading.training and grid.header):
        left = orientation.guess_annotation_columns(outline) or left or 0
        details = reading.findings["detail_columns"] = orientation.guess_details(outline, left)
        if details:
            said = f"Left out as descriptions of the variables: {listed(details)}."
            reading.notices.append(
                Notice(said, (Remedy("Read them as observations", {"annotation_columns": left}),))
            )
    if above is None:
        above = 0 if reading.training else orientation.guess_annotation_rows(outline, left)
    frame = transposed(grid, above, left, details, notation)
    if above and reading.options.annotation_rows is None:
        names = listed(frame.names[frame.annotations - above : frame.annotations], 8)
        remedy = Remedy("Read numeric ones as variables", {"annotation_rows": 0})
        reading.notices.append(Notice(f"Read as descriptions of the observations: {names}.", (remedy,)))
    reading.settle(annotation_rows=above, annotation_columns=left)
    return frame


def _hidden_columns(grid: Grid, names: Sequence[str]) -> list[Notice]:
    if not isinstance(grid.origin, Sheet):
        return []
    columns = np.flatnonzero(np.isin(grid.columns, grid.origin.hidden_places)).tolist()
    if not (hidden := [names[at] for at in columns]):
        return []
    remedy = Remedy("Leave them out", roles=dict.fromkeys(hidden, "ignored"))
    return [Notice(f"Read the columns that the workbook hides: {listed(hidden)}.", (remedy,))]


def _pivot(reading: Reading, table: Table) -> tuple[long.Pivot | None, list[Notice]]:
    options = reading.options
    if reading.training:
        options = reading.training.guesses.reading
        if options.pivot_columns not in table.positions:
            options = ReadOptions(layout="wide")
    elif options.observations == "columns" and options.layout is None:
        options = ReadOptions(layout="wide")
    pivot, notices = long.guess_pivot(table, options)
    reading.settle(**(pivot.options if pivot else {"layout": "wide"}))
    if pivot and reading.options.replicates is None:
        too_few = len(np.unique(table.column(pivot.rows))) < 3  # for a PCA of their averages
        reading.settle(replicates="keep" if too_few else "average")
    return pivot, notices


def _guesses(
    reading: Reading, table: Table, described: tuple[str, ...], label: str | None, text: tuple[str, ...]
) -> Guesses:
    reshaped = reading.options.observations == "columns" or reading.options.layout == "long"
    found = roles.guess_roles(table, described, label, reshaped)
    if reading.training:
        found = likeness.roles_like(table, found, reading.training)
    guesses = Guesses(
        reading=reading.options,
        roles=found.roles,
        reasons=found.reasons,
        group=roles.best_group(table, found.roles, found.reasons),
        text_columns=text,
        notices=(*reading.notices, *found.notices),
    ).model_copy(update=reading.findings)
    offers = (
        []
        if reading.options.name_parts or reading.training
        else offer_name_parts(replace(table, guesses=guesses))
    )
    return guesses.model_copy(update={"notices": (*guesses.notices, *offers)})
