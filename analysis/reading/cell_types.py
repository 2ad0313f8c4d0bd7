"""The step that decides which columns are text, and gives the cells of the others their final values."""

from pcascope.analysis.arrays import Mask
from pcascope.analysis.reading import codes, columns, likeness, ratings, roles, units
from pcascope.analysis.reading.columns import Tally
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.header import among
from pcascope.analysis.reading.numerals import Notation, parse_annotated
from pcascope.analysis.reading.state import Reading


def typed_columns(reading: Reading, frame: Frame, tally: Tally, notation: Notation) -> Mask:
    """Returns which columns are text."""
    earlier = reading.earlier
    other_marks = earlier.other_mark_columns if earlier else columns.guess_other_marks(frame, tally)
    reading.findings["other_mark_columns"] = other_marks
    columns.settle_other_marks(frame, tally, other_marks)
    is_text = _text_columns(reading, frame, tally, notation)
    is_text &= ~_read_words(reading, frame, tally, is_text, notation)
    remarked = ~is_text & (tally.words > 0)
    columns.read_leading_numbers(frame, tally, remarked, lambda cells: parse_annotated(cells, notation))
    _read_codes(reading, frame, tally, ~is_text, notation)
    return is_text


def _text_columns(reading: Reading, frame: Frame, tally: Tally, notation: Notation) -> Mask:
    if reading.stored:
        return among(frame.names, reading.stored.text_columns)
    is_text, notices = columns.guess_text(frame, tally, notation, reading.options)
    is_text[list(frame.known_text)] = True
    in_columns = reading.options.observations == "columns"
    is_text |= roles.guess_identifiers(frame, is_text, in_columns, bool(reading.options.header_rows))
    if reading.training:
        return likeness.typed_like(frame.names, is_text, reading.training)
    reading.notices += notices
    return is_text | among(frame.names, reading.options.text_columns)


def _read_words(reading: Reading, frame: Frame, tally: Tally, is_text: Mask, notation: Notation) -> Mask:
    """Ratings and numbers with units. Returns the columns that have become numeric."""
    options = reading.options
    if earlier := reading.earlier:
        with_units, rated = earlier.unit_columns, earlier.ratings
    else:
        guessed, notices = units.guess_units(frame, is_text, options)
        with_units = tuple(
            name for name in (*guessed, *options.number_columns) if name not in options.text_columns
        )
        rated, offers = (
            ({}, []) if options.ratings == "text" else ratings.guess_ratings(frame, tally, options)
        )
        reading.notices += notices + offers
    reading.findings |= {"unit_columns": with_units, "ratings": rated}
    return units.read_units(frame, tally, with_units, notation) | ratings.read_ratings(frame, tally, rated)


def _read_codes(reading: Reading, frame: Frame, tally: Tally, numeric: Mask, notation: Notation) -> None:
    far_codes = reading.earlier.far_codes if reading.earlier else {}
    if not reading.earlier and reading.options.far_codes != "numbers":
        far_codes, notices = codes.guess_far_codes(frame, numeric, reading.options)
        reading.notices += notices
    reading.findings["far_codes"] = far_codes
    codes.mark_missing(frame, tally, far_codes, notation)
    if not reading.earlier and reading.options.dashes is None:
        zero, notices = codes.guess_dashes(frame, tally, numeric)
        reading.settle(dashes="zero" if zero else "missing")
        reading.notices += notices
    if reading.options.dashes == "zero":
        codes.dashes_to_zero(frame, tally, numeric)
