"""The steps from a file to a table. Each fills in the options that the user left open."""

import csv
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from pcascope.analysis.arrays import Mask
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reading import (
    columns,
    dialect,
    header,
    likeness,
    long,
    orientation,
    roles,
    sample_sheets,
    vocabulary,
)
from pcascope.analysis.reading.containers import SheetError, Unpacked, sheet_remedies, unpacked
from pcascope.analysis.reading.footer import guess_footer, guess_summaries
from pcascope.analysis.reading.frame import Frame, as_written, transposed
from pcascope.analysis.reading.grid import Grid, refuse_ragged
from pcascope.analysis.reading.header import Head, Top
from pcascope.analysis.reading.levels import encode_text
from pcascope.analysis.reading.numerals import Kind, Notation
from pcascope.analysis.reading.plain import pandas_arguments
from pcascope.analysis.reading.records import Records
from pcascope.analysis.reading.scanning import scan
from pcascope.analysis.reading.survey import Survey
from pcascope.analysis.reading.tokens import LONGEST_LINE, SEPARATORS, Text, opened, split_lines
from pcascope.analysis.table import Guesses, Source, Table

Preview = tuple[tuple[str, ...], ...]
_CORNER = 12
_MOST_SHEETS = 12  # that are searched for a sample sheet
_DEFAULT_LIMITS = Limits()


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
    table = _Reader(settled, limits, guesses, progress=progress).read(source)
    if samples is None:
        return table
    sheet = _read_sheet(samples, table, limits, guesses)
    undecided = guesses is None and options.observations is None and isinstance(source.content, Path)
    if undecided and sample_sheets.names_columns(table, sheet):
        reason = "Each column was read as an observation, because the sample sheet lists their names."
        reader = _Reader(settled, limits, progress=progress, notices=[Notice(reason, (orientation.IN_ROWS,))])
        reader.settle(observations="columns")
        table = reader.read(source)
    return sample_sheets.with_sheet(table, sheet)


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
    shared = {"decimal", "missing_codes", "short_rows", "replicates", "observations", "annotation_columns"}
    inherited = ReadOptions(**training.guesses.reading.model_dump(include=shared))
    try:
        settled = guesses.reading if guesses else inherited
        return _Reader(settled, limits, guesses, training, progress).read(source)
    except InputError as error:
        # The remedies would change how the first table is read.
        raise InputError(f"{source.name}: {error}") from error


def preview_file(
    source: Source, options: ReadOptions, limits: Limits = _DEFAULT_LIMITS
) -> tuple[Preview, tuple[str, ...]]:
    """The file's top left corner and its sheets, as far as they can be had. For when reading fails."""
    sheets: tuple[str, ...] = ()
    try:
        with unpacked(source.path, options.sheet, limits) as file:
            sheets = file.sheets
            return _preview(_Reader(_own_part(options), limits).text(file)), sheets
    except InputError as error:
        return (), error.sheets if isinstance(error, SheetError) else sheets


def _own_part(options: ReadOptions) -> ReadOptions:
    return ReadOptions(
        **{name: getattr(options, name) for name in ReadOptions.model_fields if name != "samples"}
    )


def _preview(text: Text) -> Preview:
    rows = []
    with opened(text.path, text.encoding) as stream, suppress(csv.Error):
        lines = (line[:5000] for line in iter(lambda: stream.readline(LONGEST_LINE), ""))
        for row in islice(split_lines(lines, text.separator), _CORNER):
            rows.append([cell.strip()[:100] for cell in row[:_CORNER]])
    width = max(map(len, rows), default=0)
    return tuple((*row, *[""] * (width - len(row))) for row in rows)


@dataclass
class _Reader:
    options: ReadOptions
    limits: Limits
    stored: Guesses | None = None
    training: Table | None = None
    progress: Progress = unwatched
    notices: list[Notice] = field(default_factory=list)
    summary_rows: tuple[int, ...] = ()
    detail_columns: tuple[str, ...] = ()

    def settle(self, **values: object) -> None:
        self.options = self.options.model_copy(update=values)

    def read(self, source: Source) -> Table:
        if not isinstance(source.content, Path):
            return self.records(Records.of(source.content, self.limits))
        with unpacked(source.path, self.options.sheet, self.limits, self.progress) as file:
            if len(file.sheets) > 1 and self.options.sheet is None:
                said = f"Read the sheet “{file.sheet}”, one of {len(file.sheets):,}."
                self.notices.append(Notice(said, tuple(sheet_remedies(file.sheets, file.sheet))))
            self.settle(sheet=file.sheet)
            try:
                return self.table(file)
            except MemoryError as error:
                raise InputError(
                    "The table is within PCASCOPE_MAX_CELLS, but too large for the free memory."
                ) from error
            except InputError as error:
                if len(file.sheets) < 2:
                    raise
                remedies = (*error.notice.remedies, *sheet_remedies(file.sheets, file.sheet))
                raise InputError(f"Sheet “{file.sheet}”: {error}", *remedies) from error

    def records(self, records: Records) -> Table:
        """Data in memory has the shape that its owner gave it, unless the options say otherwise."""
        pivots = self.options.pivot_rows or self.options.pivot_columns or self.options.pivot_values
        self.settle(
            header_rows=len(records.header),
            footer_rows=self.options.footer_rows or 0,
            observations=self.options.observations or "rows",
            layout=self.options.layout or ("long" if pivots else "wide"),
        )
        notation = Notation(self.options.decimal == "comma", self.options.missing_codes)
        return self.shaped(self.trimmed(records.grid(notation)), notation)[0]

    def text(self, file: Unpacked) -> Text:
        survey = Survey.of(file.path, self.limits)
        if file.converted:
            self.settle(encoding=None, separator=None)
            return Text(survey, "utf-8", ",")
        encoding = self.options.encoding or dialect.guess_encoding(survey)
        separator = self.options.separator or dialect.guess_separator(file.path, encoding)
        self.settle(encoding=encoding, separator=separator)
        return Text(survey, encoding, SEPARATORS[separator])

    def table(self, file: Unpacked) -> Table:
        text = self.text(file)
        head = Head.of(text, self.options.skip_rows or 0)
        notation = self.notation(head, file)
        top = self.top(text, head, notation)
        grid, notices = scan(text, top, self.options, notation, self.limits, self.progress)
        self.notices += notices
        grid = self.trimmed(grid)
        table, tally, is_text = self.shaped(grid, notation)
        plain = self.options.observations == "rows" and not table.long_columns
        arguments = pandas_arguments(file, text, grid, tally, ~is_text, self.options) if plain else None
        return replace(table, sheets=file.sheets, preview=_preview(text), pandas_arguments=arguments)

    def shaped(self, grid: Grid, notation: Notation) -> tuple[Table, columns.Tally, Mask]:
        frame = self.frame(grid, notation)
        tally = columns.Tally.of(frame)
        earlier = self.training.guesses if self.training else self.stored
        other_marks = earlier.other_mark_columns if earlier else columns.guess_other_marks(frame, tally)
        columns.settle_other_marks(frame, tally, other_marks)
        is_text = self.text_columns(frame, tally, notation)
        columns.read_annotated(frame, tally, ~is_text, notation)
        table = Table(
            frame.names,
            frame.values,
            encode_text(frame, is_text, self.options.missing_codes),
            Guesses(reading=self.options, roles={}, reasons={}, group=None, other_mark_columns=other_marks),
            header=tuple(tuple(row[:_CORNER]) for row in grid.header),
            origins=frame.origins,
        )
        pivot, notices = self.pivot(table)
        measured = np.array([name == pivot.values for name in frame.names]) & ~is_text if pivot else ~is_text
        columns.refuse_infinities(frame, tally, measured, self.options)
        self.notices += notices + columns.cell_notices(frame, tally, measured, self.options)
        text_columns, described = tuple(table.levels), frame.names[: frame.annotations]
        if pivot:
            table, described, notices = long.pivoted(
                table, pivot, self.options.replicates == "keep", self.limits
            )
            self.notices += notices
        label = table.names[0] if pivot or frame.label_column else None
        guesses = self.stored or self.guesses(table, described, label, text_columns)
        return replace(table, guesses=guesses, notices=guesses.notices), tally, is_text

    def notation(self, head: Head, file: Unpacked) -> Notation:
        if self.options.decimal is None:
            decimal, notices = dialect.guess_decimal(head, self.options.separator, file.converted)
            self.settle(decimal=decimal)
            self.notices += notices
        return Notation(self.options.decimal == "comma", self.options.missing_codes, file.converted)

    def top(self, text: Text, head: Head, notation: Notation) -> Top:
        """The start of the table, from its header on."""
        top = Top.of(head, notation)
        if self.options.skip_rows is None:
            skip = likeness.guess_skip(top, self.training) if self.training else header.guess_skip(top)
            skip = min(skip, 10_000)
            self.settle(skip_rows=skip)
            if head.lines[0] <= skip:
                top = Top.of(Head.of(text, skip), notation)
                if not (skip == 1 and head.rows[0][0].lower().startswith("sep=")):
                    said = f"Skipped {counted(skip, 'line')} above the table, from “{_start(head.rows[0])}”."
                    self.notices.append(Notice(said, (Remedy("Skip none", {"skip_rows": 0}),)))
        if self.options.header_rows is None:
            count = (
                likeness.guess_header_rows(top, self.training)
                if self.training
                else header.guess_header_rows(top)
            )
            self.settle(header_rows=count)
            self.notices += header.header_notices(top, count)
        return top

    def trimmed(self, grid: Grid) -> Grid:
        """Without totals and footnotes, and without columns that have neither a name nor a value."""
        if self.stored:
            self.summary_rows = self.stored.summary_rows
        elif self.options.footer_rows is None:
            footer = guess_footer(grid, alone=self.training is not None)
            summaries = {} if self.training else guess_summaries(grid, len(grid.lines) - len(footer))
            self.settle(footer_rows=len(footer))
            self.summary_rows = tuple(summaries)
            if gone := [*summaries.values(), *footer]:
                starts = listed([f"“{_start([start])}”" for start in dict.fromkeys(gone) if start], 3)
                said = f"Left out {counted(len(gone), 'row')} of totals or notes: {starts or 'the last'}."
                self.notices.append(Notice(said, (Remedy("Keep them", {"footer_rows": 0}),)))
        rows = len(grid.lines) - (self.options.footer_rows or 0)
        if rows < 1:
            raise InputError("No row is left above the footer.", Remedy("Keep all rows", {"footer_rows": 0}))
        refuse_ragged(grid, rows)
        keep = np.array([bool(name) for name in header.column_names(grid.header, len(grid.columns))])
        keep[~keep] = (grid.kinds[:rows, ~keep] != Kind.BLANK).any(axis=0)
        if not grid.header:  # columns go by their place, so only those at the edges can go
            keep = np.logical_or.accumulate(keep[::-1])[::-1]
            keep[: len(self.training.names) if self.training else 0] = True
        return grid.cut((grid.lines <= grid.lines[rows - 1]) & ~np.isin(grid.lines, self.summary_rows), keep)

    def frame(self, grid: Grid, notation: Notation) -> Frame:
        outline = orientation.Outline.of(grid)
        if self.options.observations is None:
            long_table = self.options.layout == "long" or self.options.pivot_columns
            in_columns, notices = (False, []) if long_table else orientation.guess_observations(outline)
            self.settle(observations="columns" if in_columns else "rows")
            self.notices += notices
        if self.options.observations == "rows":
            return as_written(grid)
        left, above = self.options.annotation_columns, self.options.annotation_rows
        if self.stored:
            left, self.detail_columns = left or 0, self.stored.detail_columns
        elif left is None or (self.training and grid.header):
            left = orientation.guess_annotation_columns(outline) or left or 0
            self.detail_columns = orientation.guess_details(outline, left)
            if self.detail_columns:
                said = f"Left out as descriptions of the variables: {listed(self.detail_columns)}."
                self.notices.append(
                    Notice(said, (Remedy("They are observations", {"annotation_columns": left}),))
                )
        if above is None:
            above = 0 if self.training else orientation.guess_annotation_rows(outline, left)
        frame = transposed(grid, above, left, self.detail_columns, notation)
        if above and self.options.annotation_rows is None:
            names = listed(frame.names[frame.annotations - above : frame.annotations], 8)
            remedy = Remedy("Analyse those with numbers", {"annotation_rows": 0})
            self.notices.append(Notice(f"Read as descriptions of the observations: {names}.", (remedy,)))
        self.settle(annotation_rows=above, annotation_columns=left)
        return frame

    def text_columns(self, frame: Frame, tally: columns.Tally, notation: Notation) -> Mask:
        if self.stored:
            chosen = set(self.stored.text_columns)
            return np.array([name in chosen for name in frame.names])
        is_text, notices = columns.guess_text(frame, tally, notation)
        is_text[list(frame.known_text)] = True
        in_columns = self.options.observations == "columns"
        is_text |= roles.guess_identifiers(frame, is_text, in_columns, bool(self.options.header_rows))
        if self.training:
            return likeness.typed_like(frame.names, is_text, self.training)
        self.notices += notices
        chosen = set(self.options.text_columns)
        is_text[[name in chosen for name in frame.names]] = True
        return is_text

    def pivot(self, table: Table) -> tuple[long.Pivot | None, list[Notice]]:
        options = self.options
        if self.training:
            options = self.training.guesses.reading
            if options.pivot_columns not in table.positions:
                options = ReadOptions(layout="wide")
        elif options.observations == "columns" and options.layout is None:
            options = ReadOptions(layout="wide")
        pivot, notices = long.guess_pivot(table, options)
        self.settle(**(pivot.options if pivot else {"layout": "wide"}))
        if pivot and self.options.replicates is None:
            too_few = len(np.unique(table.column(pivot.rows))) < 3  # for a PCA of their averages
            self.settle(replicates="keep" if too_few else "average")
        return pivot, notices

    def guesses(
        self, table: Table, described: tuple[str, ...], label: str | None, text: tuple[str, ...]
    ) -> Guesses:
        reshaped = self.options.observations == "columns" or self.options.layout == "long"
        found = roles.guess_roles(table, described, label, reshaped)
        if self.training:
            found = likeness.roles_like(table, found, self.training)
        return Guesses(
            reading=self.options,
            roles=found.roles,
            reasons=found.reasons,
            group=roles.best_group(table, found.roles, found.reasons),
            text_columns=text,
            other_mark_columns=table.guesses.other_mark_columns,
            summary_rows=self.summary_rows,
            detail_columns=self.detail_columns,
            notices=(*self.notices, *found.notices),
        )


def _start(cells: list[str]) -> str:
    text = vocabulary.tidy(next(filter(None, cells), ""))
    return text if len(text) <= 40 else text[:39] + "…"


def _read_sheet(source: Source, table: Table, limits: Limits, stored: Guesses | None) -> Table:
    """Of a workbook, the sheet whose names match the table's best."""
    earlier, used = stored.sample_sheet if stored else None, table.guesses.reading

    def read(sheet: str | None) -> Table:
        options = ReadOptions(
            sheet=sheet, observations="rows", layout="wide", missing_codes=used.missing_codes
        )
        return _Reader(earlier.reading if earlier else options, limits, earlier).read(source)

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
