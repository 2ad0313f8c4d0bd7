"""The first steps of reading text: its dialect, and where its table starts."""

import csv
from contextlib import suppress
from itertools import islice

from pcascope.analysis.notices import Notice, Remedy, counted
from pcascope.analysis.reading import code_pages, dialect, header, likeness, vocabulary
from pcascope.analysis.reading.containers import Unpacked
from pcascope.analysis.reading.header import Head, Top
from pcascope.analysis.reading.numerals import Notation
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.reading.tokens import LONGEST_LINE, SEPARATORS, Text, opened, split_lines

Preview = tuple[tuple[str, ...], ...]


def as_text(reading: Reading, file: Unpacked) -> Text:
    data = file.path.read_bytes()
    if file.converted:
        reading.settle(encoding=None, separator=None)
        return Text.of(file.path, data, "utf-8", ",")
    encoding = reading.options.encoding or dialect.guess_encoding(data)
    if not encoding.lower().startswith("utf"):
        reading.encodings = code_pages.previews(data)
        reading.notices += [] if reading.options.encoding else code_pages.guess_notices(reading.encodings)
    separator = reading.options.separator or dialect.guess_separator(file.path, encoding)
    reading.settle(encoding=encoding, separator=separator)
    return Text.of(file.path, data, encoding, SEPARATORS[separator])


def guess_notation(reading: Reading, head: Head, file: Unpacked) -> Notation:
    if reading.options.decimal is None:
        decimal, notices = dialect.guess_decimal(head, reading.options.separator, file.converted)
        reading.settle(decimal=decimal)
        reading.notices += notices
    return Notation(reading.options.decimal == "comma", reading.options.missing_codes, file.converted)


def find_top(reading: Reading, text: Text, head: Head, notation: Notation) -> Top:
    """The start of the table, from its header on."""
    top = Top.of(head, notation)
    if reading.options.skip_rows is None:
        skip = likeness.guess_skip(top, reading.training) if reading.training else header.guess_skip(top)
        skip = min(skip, 10_000)
        reading.settle(skip_rows=skip)
        if head.lines[0] <= skip:
            top = Top.of(Head.of(text, skip), notation)
            if not (skip == 1 and head.rows[0][0].lower().startswith("sep=")):
                start = vocabulary.shortened(head.rows[0])
                said = f"Skipped {counted(skip, 'line')} above the table, from “{start}”."
                reading.notices.append(Notice(said, (Remedy("Skip none", {"skip_rows": 0}),)))
    if reading.options.header_rows is None:
        count = (
            likeness.guess_header_rows(top, reading.training)
            if reading.training
            else header.guess_header_rows(top)
        )
        reading.settle(header_rows=count)
        reading.notices += header.header_notices(top, count)
    return top


def preview(text: Text) -> Preview:
    rows = []
    with opened(text.path, text.encoding) as stream, suppress(csv.Error):
        lines = (line[:5000] for line in iter(lambda: stream.readline(LONGEST_LINE), ""))
        for row in islice(split_lines(lines, text.separator), header.CORNER):
            rows.append([cell.strip()[:100] for cell in row[: header.CORNER]])
    width = max(map(len, rows), default=0)
    return tuple((*row, *[""] * (width - len(row))) for row in rows)
