"""The first steps of reading rows of cells: how their numbers are written, and where the table starts."""

from pcascope.analysis.notices import Notice, Remedy, counted
from pcascope.analysis.reading import dialect, header, likeness, vocabulary
from pcascope.analysis.reading.header import Head, Top
from pcascope.analysis.reading.numerals import Notation
from pcascope.analysis.reading.records import Records
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.reading.tokens import Rows

Preview = tuple[tuple[str, ...], ...]


def guess_notation(reading: Reading, head: Head) -> Notation:
    if reading.options.decimal is None:
        decimal, notices = dialect.guess_decimal(head, reading.options.separator)
        reading.settle(decimal=decimal)
        reading.notices += notices
    converted = reading.first_revision and reading.options.separator is None
    return Notation(reading.options.decimal == "comma", reading.options.missing_codes, converted)


def find_top(reading: Reading, text: Rows, head: Head, notation: Notation) -> Top:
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


def preview(cells: Rows | Records) -> Preview:
    rows = [[cell.strip()[:100] for cell in row] for row in cells.corner(header.CORNER)]
    width = max(map(len, rows), default=0)
    return tuple((*row, *[""] * (width - len(row))) for row in rows)
