"""Columns whose cells hold a number and then something else, as 12.88 mg/l does."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Mask
from pcascope.analysis.notices import Notice, Remedy, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.columns import Tally, read_leading_numbers
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.header import among
from pcascope.analysis.reading.numerals import Notation, is_word, matches, parse

_PARTS = r"^(?P<number>[<>]? ?[-+−]?\p{Sc}?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?)\s*(?P<rest>.*)$"
# Dates, times, ranges and ordinals start with a number too.
_NO_UNIT = r"(?i)^([-/:._]|(st|nd|rd|th)\b|\pL{3,9}\.?,? \d|\pL+\d{3}|$)"
_ROWS = 2000  # that are looked at
_MOST_COLUMNS = 1000


def _parts(cells: pa.StringArray) -> tuple[pa.StringArray, pa.StringArray]:
    """The leading number and the rest; both are empty if a cell has no such number."""
    parts = pc.extract_regex(cells, _PARTS)
    return pc.struct_field(parts, "number").fill_null(""), pc.struct_field(parts, "rest").fill_null("")


def guess_units(frame: Frame, text: Mask, options: ReadOptions) -> tuple[list[str], list[Notice]]:
    """The columns of text that are measurements in one unit. Those in several are only pointed out."""
    patterns = (vocabulary.CLASS, vocabulary.DATE, vocabulary.CODE)
    columns = np.array(
        [
            at
            for at in np.flatnonzero(text)[:_MOST_COLUMNS].tolist()
            if at >= max(1, frame.annotations)
            and at not in frame.known_text
            and frame.names[at] not in options.text_columns
            and not vocabulary.heads_labels(frame.names[at])
            and not vocabulary.names_any(patterns, frame.names[at])
        ],
        np.intp,
    )
    found, mixed = [], {}
    for column, cells in frame.spell(columns).items():
        words = cells[:_ROWS].filter(is_word(frame.kinds[:_ROWS, column]))
        numbers, rests = _parts(words)
        leading = np.isfinite(parse(numbers, Notation())[0]) & ~matches(rests, _NO_UNIT)
        # Doses such as 5 mg have few levels, and name groups.
        if not len(words) or leading.mean() < 0.9 or len(numbers.unique()) <= min(12, 0.8 * len(words)):
            continue
        units = rests.filter(leading).unique().to_pylist()
        if len(units) == 1 and len(units[0]) <= 12:
            found.append(frame.names[column])
        elif len(units) <= len(words) / 4:
            mixed[frame.names[column]] = words[int(np.argmax(leading))].as_py()
    if not (mixed := {name: cell for name, cell in mixed.items() if name not in options.number_columns}):
        return found, []
    said = f"Not analysed, because the numbers have differing units or additions: {listed(list(mixed))}"
    remedy = Remedy("Read their leading numbers", {"number_columns": [*options.number_columns, *mixed]})
    return found, [Notice(f"{said} (“{vocabulary.shortened(mixed.values())}”).", (remedy,))]


def read_units(frame: Frame, tally: Tally, names: Collection[str], notation: Notation) -> Mask:
    """Give each word of these columns its leading number. Returns which columns they are."""
    chosen = among(frame.names, names)
    read_leading_numbers(frame, tally, chosen, lambda cells: parse(_parts(cells)[0], notation)[0])
    return chosen
