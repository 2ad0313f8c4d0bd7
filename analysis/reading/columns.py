"""Which columns are text, and what there is to say about the cells of the others."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Mask, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.header import among
from pcascope.analysis.reading.numerals import (
    Kind,
    Kinds,
    Notation,
    has_fractions,
    is_number,
    is_word,
    matches,
    parse_annotated,
    present,
)


@dataclass(frozen=True)
class Tally:
    """How many cells of each kind each column has."""

    counts: Indices  # kinds × columns

    @classmethod
    def of(cls, frame: Frame) -> "Tally":
        rows, width = frame.kinds.shape
        counts = np.zeros((len(Kind), width), np.intp)
        unusual = np.flatnonzero(frame.kinds.max(axis=0))
        step = max(1, 1_000_000 // rows)
        for start in range(0, len(unusual), step):
            kinds = frame.kinds[:, unusual[start : start + step]]
            for kind in list(Kind)[1:]:
                if (found := kinds == kind.value).any():
                    counts[kind, unusual[start : start + step]] = np.count_nonzero(found, axis=0)
        counts[Kind.PLAIN] = rows - counts.sum(axis=0)
        return cls(counts)

    @property
    def numbers(self) -> Indices:
        return np.asarray(self.counts[: Kind.BLANK].sum(axis=0))

    @property
    def words(self) -> Indices:
        return np.asarray(self.counts[Kind.WORD])


def guess_text(
    frame: Frame, tally: Tally, notation: Notation, options: ReadOptions
) -> tuple[Mask, list[Notice]]:
    """A few stray words do not make a column text, and nor do many repeats of one among measurements."""
    numbers, words = tally.numbers, tally.words
    text = (words > np.maximum(numbers // 4, np.minimum(numbers - 1, 2))) & (words > 0)
    text |= (numbers == tally.counts[Kind.INFINITE]) & (words > 0)
    unsure = [at for at in np.flatnonzero(text[1:]) + 1 if not vocabulary.heads_labels(frame.names[at])]
    columns = np.array(unsure, np.intp)
    for column, cells in frame.spell(columns).items():
        if not vocabulary.names(vocabulary.CLASS, frame.names[column]):
            text[column] = not _are_annotated(cells[:1000], frame.kinds[:1000, column], notation)
    mixed = columns[(text & (numbers >= 3) & (3 * numbers >= words))[columns]]
    doubtful, decided = [], {*options.number_columns, *options.text_columns}
    for column, cells in frame.spell(mixed).items():
        values = present(frame.values[:, column])
        spellings = len(cells.filter(frame.kinds[:, column] == Kind.WORD).unique())
        fractional = has_fractions(values) and numbers[column] > words[column]
        if fractional or len(np.unique(values)) > 4 * spellings:
            text[column] = False
        elif numbers[column] >= words[column] and frame.names[column] not in decided:
            doubtful.append(column)
    if not doubtful:
        return text, []
    spelling, place = frame.cite(frame.first(Kind.WORD, doubtful[0]), doubtful[0])
    names = listed([frame.names[column] for column in doubtful])
    said = f"Read as text, because numbers and words are mixed: {names}. One word is “{spelling}” ({place})."
    chosen = [*options.number_columns, *(frame.names[column] for column in doubtful)]
    return text, [Notice(said, (Remedy("Read the numbers", {"number_columns": chosen}),), "warning")]


def _are_annotated(cells: pa.StringArray, kinds: Kinds, notation: Notation) -> bool:
    """Whether the words are measurements with a remark, rather than labels such as 2a or 7 d."""
    words = cells.filter(kinds == Kind.WORD)
    values = parse_annotated(words, notation)
    if not len(words) or np.isnan(values).mean() > 0.1:
        return False
    if matches(words, r"±|\+/-").any():
        return True
    some_plain = 5 * np.count_nonzero(is_number(kinds)) >= len(words)
    if matches(words, r"\pL{4}").any():  # a rating scale whose ends are named
        return bool(some_plain)
    return len(cells.unique()) > min(12, 0.8 * len(cells)) and bool(some_plain or has_fractions(values))


def read_leading_numbers(
    frame: Frame, tally: Tally, columns: Mask, leading: Callable[[pa.StringArray], Vector]
) -> None:
    """In these columns, a word that starts with a number and adds a remark or a unit is that number."""
    for column, cells in frame.spell(np.flatnonzero(columns)).items():
        rows = np.flatnonzero(is_word(frame.kinds[:, column]))
        values = leading(cells.take(rows))
        found = np.isfinite(values)
        reclassify(frame, tally, rows[found], column, Kind.ANNOTATED, values[found])


def reclassify(
    frame: Frame, tally: Tally, rows: Indices, column: int, kind: Kind, values: Vector | float
) -> None:
    """Give some cells of a column another kind and value."""
    tally.counts[:, column] -= np.bincount(frame.kinds[rows, column], minlength=len(Kind))
    tally.counts[kind, column] += len(rows)
    frame.kinds[rows, column], frame.values[rows, column] = kind, values


def guess_other_marks(frame: Frame, tally: Tally) -> tuple[str, ...]:
    """The columns in which only the other decimal mark gives fractions."""
    found = []
    for column in np.flatnonzero(tally.counts[Kind.OTHER_MARK]):
        values, other = frame.values[:, column], frame.kinds[:, column] == Kind.OTHER_MARK
        if has_fractions(values[other]) and not has_fractions(values[~other]):
            found.append(frame.names[column])
    return tuple(found)


def settle_other_marks(frame: Frame, tally: Tally, names: Collection[str]) -> None:
    """In a column that uses the other decimal mark, 1.234 is not a thousand."""
    columns = np.flatnonzero(among(frame.names, names) & (tally.counts[Kind.GROUPED] > 0))
    for column, cells in frame.spell(columns).items():
        one_mark = matches(cells, r"^[^.,]*\d[.,]\d{3}[^.,]*$")
        rows = np.flatnonzero(one_mark & (frame.kinds[:, column] == Kind.GROUPED))
        reclassify(frame, tally, rows, column, Kind.OTHER_MARK, frame.values[rows, column] / 1000)


def refuse_infinities(frame: Frame, tally: Tally, numeric: Mask, options: ReadOptions) -> None:
    columns = np.flatnonzero(numeric & (tally.counts[Kind.INFINITE] > 0))
    if not len(columns):
        return
    spelling, place = frame.cite(frame.first(Kind.INFINITE, columns[0]), columns[0])
    more = tally.counts[Kind.INFINITE, columns].sum() - 1
    others = f", as in {counted(more, 'other cell')}" if more else ""
    codes = [*options.missing_codes, "inf", "-inf"]
    raise InputError(
        f"The value “{spelling}” in {place} is infinite{others}. A PCA needs finite numbers.",
        Remedy("Treat infinities as missing", {"missing_codes": codes}),
    )


def cell_notices(frame: Frame, tally: Tally, numeric: Mask, options: ReadOptions) -> list[Notice]:
    """One notice for each kind of cell that was not simply a number."""
    other_mark = "point" if options.decimal == "comma" else "comma"
    notices = []
    for kind, what in (
        (Kind.DRESSED, "Read the number in {cells} with a unit sign or an unusual minus"),
        (Kind.GROUPED, "Read {cells} as having thousands separators"),
        (Kind.OTHER_MARK, f"Read {{cells}} as having a decimal {other_mark}"),
        (Kind.BELOW, "Replaced {cells} below a detection limit by half the limit"),
        (Kind.ABOVE, "Replaced {cells} above a limit by the limit"),
        (Kind.ANNOTATED, "Read only the leading number of {cells}"),
        (Kind.UNMEASURED, "Treated {cells} without a measurement as missing"),
    ):
        columns = np.flatnonzero(numeric & (tally.counts[kind] > 0))
        if not len(columns) or (kind == Kind.OTHER_MARK and options.sheet and other_mark == "point"):
            continue
        row = frame.first(kind, columns[0])
        spelling, place = frame.cite(row, columns[0])
        value = frame.values[row, columns[0]]
        became = "" if np.isnan(value) else f" is {value:.15g}"
        remedy = Remedy(
            f"Treat “{spelling}” as missing", {"missing_codes": [*options.missing_codes, spelling]}
        )
        if kind == Kind.GROUPED:
            remedy = Remedy(f"Use the decimal {other_mark}", {"decimal": other_mark})
        elif kind in (Kind.DRESSED, Kind.OTHER_MARK, Kind.ANNOTATED, Kind.UNMEASURED):
            remedy = _as_text(frame.names[columns[0]], options)
        said = what.format(cells=counted(tally.counts[kind, columns].sum(), "cell"))
        doubtful = kind == Kind.GROUPED and tally.counts[Kind.OTHER_MARK, columns].any()
        text = f"{said}: “{spelling}”{became} ({place})."
        notices.append(Notice(text, (remedy,), "warning" if doubtful else "info"))
    return notices + _strays(frame, tally, numeric, options)


def _as_text(name: str, options: ReadOptions) -> Remedy:
    return Remedy(f"Read “{name}” as text", {"text_columns": [*options.text_columns, name]})


def _strays(frame: Frame, tally: Tally, numeric: Mask, options: ReadOptions) -> list[Notice]:
    columns = np.flatnonzero(numeric & (tally.words > 0))
    if not len(columns):
        return []
    cells = [
        (row, column)
        for column in columns[:5]
        for row in np.flatnonzero(frame.kinds[:, column] == Kind.WORD)[:5]
    ]
    cited = [frame.cite(row, column) for row, column in cells[:5]]
    total = tally.words[columns].sum()
    shown = "; ".join(f"“{spelling[:40]}” ({place})" for spelling, place in cited)
    more = f"; and {total - len(cited):,} more" if total > len(cited) else ""
    codes = [*options.missing_codes, *dict.fromkeys(spelling for spelling, _ in cited)]
    remedies = (
        Remedy("Treat them as missing", {"missing_codes": codes}),
        _as_text(frame.names[columns[0]], options),
    )
    return [
        Notice(
            f"Treated {counted(total, 'word')} among numbers as missing: {shown}{more}.", remedies, "warning"
        )
    ]
