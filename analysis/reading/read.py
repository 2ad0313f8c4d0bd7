"""The steps from a file to a table. Each fills in the options that the user left open."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reading import orientation, sample_sheets
from pcascope.analysis.reading.files import Opened, open_file
from pcascope.analysis.reading.grid import refuse_ragged
from pcascope.analysis.reading.header import Head
from pcascope.analysis.reading.isolation import SheetError, sheet_remedies
from pcascope.analysis.reading.matrices import matrix_table
from pcascope.analysis.reading.name_parts import with_name_parts
from pcascope.analysis.reading.numerals import Notation
from pcascope.analysis.reading.opening import Preview, find_top, guess_notation, preview
from pcascope.analysis.reading.plain import pandas_arguments
from pcascope.analysis.reading.records import Records
from pcascope.analysis.reading.scanning import scan
from pcascope.analysis.reading.shaping import shaped
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.reading.tokens import Rows, Text
from pcascope.analysis.reading.trimming import trimmed
from pcascope.analysis.table import Guesses, Source, Table

_MOST_SHEETS = 12  # that are searched for a sample sheet
_DEFAULT_LIMITS = Limits()
_INHERITED = {
    *("decimal", "missing_codes", "missing_in", "dashes", "short_rows"),
    *("replicates", "observations", "annotation_columns"),
}


def read_table(
    source: Source,
    options: ReadOptions,
    *,
    limits: Limits = _DEFAULT_LIMITS,
    samples: Source | None = None,
    guesses: Guesses | None = None,
    progress: Progress = unwatched,
) -> Table:
    """Read a file by its content. With the `guesses` of an earlier reading, nothing is guessed again."""
    settled = guesses.reading if guesses else _own_part(options)
    table = _read(Reading(settled, limits, guesses, progress=progress), source)
    if samples is None:
        return with_name_parts(table, settled.name_parts)
    sheet = _read_sheet(samples, table, limits, guesses)
    undecided = guesses is None and options.observations is None and isinstance(source.content, Path)
    if undecided and sample_sheets.names_columns(table, sheet):
        reason = "Each column was read as an observation, because the sample sheet lists their names."
        again = Reading(settled, limits, progress=progress, notices=[Notice(reason, (orientation.IN_ROWS,))])
        again.settle(observations="columns")
        table = _read(again, source)
    return with_name_parts(sample_sheets.with_sheet(table, sheet), settled.name_parts)


def read_like(
    source: Source,
    training: Table,
    options: ReadOptions,
    limits: Limits = _DEFAULT_LIMITS,
    *,
    guesses: Guesses | None = None,
    progress: Progress = unwatched,
) -> Table:
    """Read a second table, in a format of its own, with the notation, shape and column types of the first."""
    inherited = ReadOptions(**training.guesses.reading.model_dump(include=_INHERITED))
    try:
        settled = guesses.reading if guesses else inherited
        return _read(Reading(settled, limits, guesses, training, progress), source)
    except InputError as error:
        # The remedies would change how the first table is read.
        raise InputError(f"{source.name}: {error}") from error


def preview_file(
    source: Source, options: ReadOptions, limits: Limits = _DEFAULT_LIMITS
) -> tuple[Preview, tuple[str, ...]]:
    """The file's top left corner and its sheets, as far as they can be had. For when reading fails."""
    try:
        file = open_file(Reading(_own_part(options), limits), source.path)
    except InputError as error:
        return (), error.sheets if isinstance(error, SheetError) else ()
    with suppress(InputError):
        return preview(file.cells), file.sheets
    return (), file.sheets


def _own_part(options: ReadOptions) -> ReadOptions:
    return ReadOptions(
        **{name: getattr(options, name) for name in ReadOptions.model_fields if name != "samples"}
    )


def _read(reading: Reading, source: Source) -> Table:
    if not isinstance(source.content, Path):
        # Data in memory has the shape that its owner gave it, unless the options say otherwise.
        options = reading.options
        pivots = options.pivot_rows or options.pivot_columns or options.pivot_values
        reading.settle(footer_rows=options.footer_rows or 0, observations=options.observations or "rows")
        return _from_records(reading, Records.of(source.content, reading.limits), None if pivots else "wide")
    file = open_file(reading, source.path)
    try:
        if isinstance(file.cells, Records):
            table = _from_records(reading, file.cells, None)
        else:
            table = _from_rows(reading, file.cells, file)
    except MemoryError as error:
        raise InputError(
            "The table is within PCASCOPE_MAX_CELLS, but too large for the free memory."
        ) from error
    except InputError as error:
        if len(file.sheets) < 2:
            raise
        remedies = (*error.notice.remedies, *sheet_remedies(file.sheets, reading.options.sheet))
        raise InputError(f"Sheet “{reading.options.sheet}”: {error}", *remedies) from error
    return replace(
        table,
        sheets=file.sheets,
        preview=preview(file.cells),
        encodings=file.encodings,
        descriptions={name: text for name, text in file.descriptions.items() if name in table.positions},
    )


def _from_records(reading: Reading, records: Records, usual_layout: str | None) -> Table:
    reading.settle(header_rows=len(records.header))
    notation = Notation(reading.options.decimal == "comma", reading.options.missing_codes)
    grid = trimmed(reading, records.grid(notation))
    if matrix := matrix_table(reading, grid, notation):
        return matrix
    reading.settle(layout=reading.options.layout or usual_layout)
    return shaped(reading, grid, notation)[0]


def _from_rows(reading: Reading, rows: Rows, file: Opened) -> Table:
    head = Head.of(rows, reading.options.skip_rows or 0)
    notation = guess_notation(reading, head)
    top = find_top(reading, rows, head, notation)
    grid = trimmed(reading, scan(reading, rows, top, notation))
    if matrix := matrix_table(reading, grid, notation):
        return matrix
    refuse_ragged(grid)
    table, tally, is_text = shaped(reading, grid, notation)
    as_written = reading.options.observations == "rows" and not table.long_columns
    if as_written and file.archive and isinstance(rows, Text):
        arguments = pandas_arguments(file.archive, rows, grid, tally, ~is_text, reading.options)
        return replace(table, pandas_arguments=arguments)
    return table


def _read_sheet(source: Source, table: Table, limits: Limits, stored: Guesses | None) -> Table:
    """Of a workbook, the sheet whose names match the table's best."""
    earlier, used = stored.sample_sheet if stored else None, table.guesses.reading

    def read(sheet: str | None) -> Table:
        options = ReadOptions(
            sheet=sheet, observations="rows", layout="wide", missing_codes=used.missing_codes
        )
        return _read(Reading(earlier.reading if earlier else options, limits, earlier), source)

    def merit(sheet: Table) -> tuple[bool, int, bool]:
        if sample_sheets.names_columns(table, sheet):
            return True, len(sheet.cells), True
        match = sample_sheets.best_match(table, sheet)
        return match.merit if match else (False, 0, False)

    merits = []
    settled = earlier or used.samples_sheet or not isinstance(source.content, Path)
    names = () if settled else preview_file(source, ReadOptions(), limits)[1]
    for name in names[:_MOST_SHEETS] if len(names) > 1 else ():
        with suppress(InputError):  # a cover page
            merits.append((merit(read(name)), name))
    try:
        return read(max(merits, key=lambda found: found[0])[1] if merits else used.samples_sheet)
    except InputError as error:
        again = [Remedy("Find its sheet", {"samples_sheet": None})] if used.samples_sheet else []
        raise InputError(f"Sample sheet: {error}", *again, sample_sheets.REMOVE) from error
