"""The step that opens a file, whatever its format, as rows of cells or as typed columns."""

import io
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, listed
from pcascope.analysis.reading import code_pages, dialect, formats, isolation
from pcascope.analysis.reading.containers import (
    MEGABYTE,
    Content,
    Unpacked,
    Waiting,
    as_bytes,
    as_stream,
    start_of,
    unpacked,
)
from pcascope.analysis.reading.records import Records
from pcascope.analysis.reading.refusals import check_width, too_large, too_many_cells
from pcascope.analysis.reading.sheets import Sheet
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.reading.tokens import SEPARATORS, Rows, Text


@dataclass(frozen=True)
class Opened:
    cells: Rows | Records
    sheets: tuple[str, ...] = ()
    archive: Unpacked | None = None  # of a text file
    encodings: dict[str, str] = field(default_factory=dict)  # as in Table
    descriptions: dict[str, str] = field(default_factory=dict)


def open_file(reading: Reading, path: Path) -> Opened:
    waiting = partial(reading.progress, 0)  # opening can be cancelled, but the parsing is what is measured
    limits, wanted = reading.limits, reading.options.sheet
    file = unpacked(path, limits, waiting)
    # A file that was once read as text, and has a separator stored for it, stays text.
    as_text = reading.stored and reading.options.separator
    kind = "text" if as_text else formats.format_of(start_of(file.content))
    if kind == "text":
        return _text(reading, file)
    reading.settle(encoding=None, separator=None, sheet=None)
    if kind == "parquet":
        table = _parquet(file.content, limits, waiting)
        return Opened(_as_csv(table) if reading.first_revision else _records(table, limits))
    program = "workbook.py" if kind == "workbook" else "statistical.py"
    answer, payload = isolation.parsed(program, kind, as_bytes(file.content), wanted, limits, waiting)
    sheets, sheet = tuple(answer.get("sheets", ())), answer.get("sheet")
    reading.settle(sheet=sheet)
    others = tuple(answer.get("others", sheets if len(sheets) > 1 else ()))
    if others and wanted is None:
        said = f"Read the {'table' if kind == 'R' else 'sheet'} “{sheet}”, one of {len(sheets):,}."
        reading.notices.append(Notice(said, tuple(isolation.sheet_remedies(others, sheet))))
    if kind == "workbook":
        return Opened(Sheet.of(answer, payload, limits, reading.first_revision), sheets)
    records = _records(pa.ipc.open_stream(pa.py_buffer(payload)).read_all(), limits)
    return Opened(records, sheets, descriptions=answer.get("descriptions", {}))


def _text(reading: Reading, file: Unpacked) -> Opened:
    declared = formats.gct_layout(start_of(file.content))
    reading.settle(
        **{name: value for name, value in declared.items() if getattr(reading.options, name) is None}
    )
    encoding = reading.options.encoding or dialect.guess_encoding(file.content)
    encodings = {} if encoding.lower().startswith("utf") else code_pages.previews(as_bytes(file.content))
    if reading.options.encoding is None:
        reading.notices += code_pages.guess_notices(encodings)
    separator = reading.options.separator or dialect.guess_separator(file.content, encoding)
    reading.settle(encoding=encoding, separator=separator, sheet=None)
    return Opened(Text.of(file.content, encoding, SEPARATORS[separator]), (), file, encodings)


def _parquet(content: Content, limits: Limits, waiting: Waiting) -> pa.Table:
    from pyarrow import parquet

    room = limits.max_upload_mb * MEGABYTE
    try:
        with as_stream(content) as stream:
            about = parquet.read_metadata(stream)
            check_width(about.num_columns, limits)
            if about.num_rows * about.num_columns > limits.max_cells:
                raise too_many_cells(limits)
            if sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)) > room:
                raise too_large(limits)
            waiting()
            # Text stays dictionary-encoded until its full size is known.
            schema = about.schema.to_arrow_schema()
            table = parquet.ParquetFile(stream, read_dictionary=about.schema.names).read(use_threads=False)
            if sum(_text_size(chunk) for column in table.columns for chunk in column.chunks) > room:
                raise too_large(limits)
            table.validate(full=True)
            return table.cast(schema.with_metadata(table.schema.metadata or {}))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError("The Parquet file is damaged or incomplete. Save it again.") from error


def _text_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)


def _records(table: pa.Table, limits: Limits) -> Records:
    if nested := [field.name for field in table.schema if pa.types.is_nested(field.type)]:
        raise InputError(f"The file has lists or records in {listed(nested)}, not single values.")
    try:
        return Records.of(table.to_pandas(use_threads=False), limits)
    except InputError:
        raise
    except (pa.ArrowException, ValueError, LookupError, TypeError) as error:
        raise InputError("The file's description of its columns is damaged. Save it again.") from error


def _as_csv(table: pa.Table) -> Text:
    from pyarrow import csv

    out = io.BytesIO()
    csv.write_csv(table, out)
    return Text.of(out.getvalue(), "utf-8", ",")
