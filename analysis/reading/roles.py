"""Which columns name or describe the observations instead of measuring them."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from pcascope.analysis.arrays import Mask, Vector
from pcascope.analysis.notices import Notice, Remedy, listed
from pcascope.analysis.options.recipe import Role
from pcascope.analysis.reading import strangers, vocabulary
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.numerals import has_fractions, is_word, present
from pcascope.analysis.reading.strangers import all_differ, counts_up, is_whole
from pcascope.analysis.table import Table

_MOST_CLASSES = 30
_MONTH = r"[^\W\d_]{3,9}\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([T ].*)?|\d\d?:\d\d(:\d\d.*)?|\d{{8}}T\d{{4,6}}Z?"
)


def _described(count: int, transposed: bool) -> list[int]:
    """Where to look. In a table of thousands of features, whatever describes the rows stands at an edge."""
    if transposed:
        return []
    return list(range(count)) if count <= 2000 else [*range(100), *range(count - 100, count)]


def guess_identifiers(frame: Frame, text: Mask, transposed: bool, headed: bool) -> Mask:
    """Columns of numbers that are surely names or dates, and so are read as text, exactly as written."""
    found = np.zeros(len(text), bool)
    columns = np.array([column for column in _described(len(text), transposed) if not text[column]], np.intp)
    top = frame.values[:400, columns]
    columns = columns[~(top > np.floor(top)).any(axis=0) & ~np.isnan(top).all(axis=0)]
    # Where most columns have 16 digits or more, they are large measurements.
    huge = (np.abs(top) >= 1e13).any(axis=0).sum() > max(1, top.shape[1] / 2)
    for column, cells in zip(columns, frame.spell_top(columns), strict=True):
        name, values = frame.names[column], frame.values[:, column]
        lengths = set(map(len, filter(str.isdigit, cells)))
        padded = (
            len(lengths) == 1
            and min(lengths) > 2
            and any(cell[:1] == "0" for cell in cells if cell[1:].isdigit())
        )
        long = min(lengths, default=0) > 15 and not huge
        named = vocabulary.names(vocabulary.IDENTIFIER, name) and not vocabulary.names(vocabulary.CLASS, name)
        leading = column == 0 or vocabulary.names(vocabulary.CODE, name)
        lettered = leading and _has_lettered_codes(frame, int(column))
        surely = padded or long or named or lettered or _are_dates(present(values[:2000]), name)
        found[column] = surely and not has_fractions(values)
    # Spreadsheets, R and pandas leave the corner above the row names empty.
    blank_corner = headed and 0 in frame.unnamed and len(frame.unnamed) < len(text) / 2 + 1
    found[0] |= frame.label_column or (blank_corner and all_differ(frame.values[:, 0]) and len(text) > 2)
    return found


def _has_lettered_codes(frame: Frame, column: int) -> bool:
    """Such as 2A and 2B among the numbers of districts."""
    words = is_word(frame.kinds[:, column])
    cells = frame.spell_column(column).filter(words)[:50].to_pylist() if words.any() else []
    return len({*cells}) > 1 and all(re.fullmatch(r"\d+[A-Za-z]|[A-Z]+[-_]?\d*", cell) for cell in cells)


def _are_dates(values: Vector, name: str) -> bool:
    """Written as 20240131, or as a spreadsheet's count of days under a telling name."""
    if not len(values):
        return False
    low, high = values.min(), values.max()
    if low >= 1900_01_01 and high <= 2100_12_31 and len(values) > 4:
        months, days = values // 100 % 100, values % 100
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
    in_days, in_seconds = low >= 25_000 and high <= 60_000, low >= 1e8
    return bool(in_days or in_seconds) and vocabulary.names(vocabulary.DATE, name)


@dataclass
class Roles:
    roles: dict[str, Role] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def set_aside(self, name: str, reason: str, role: Role = "metadata") -> None:
        self.roles[name], self.reasons[name] = role, reason


def guess_roles(table: Table, described: Collection[str], label: str | None, reshaped: bool) -> Roles:
    """`described` columns are known to be metadata. In a reshaped table all others are measurements."""
    found = Roles(dict.fromkeys([*described, *table.levels], "metadata"))
    for name, levels in table.levels.items():
        if levels and all(map(_DATE.fullmatch, levels[:50])):
            found.reasons[name] = "date"
        elif levels and all(level.isdigit() for level in levels[:50]) and name not in described:
            dates = _are_dates(np.array([float(level) for level in levels[:50] if level.isascii()]), name)
            found.reasons[name] = "date" if dates else "identifier"
    for column in np.flatnonzero(np.isnan(table.cells[0])):
        if np.isnan(table.cells[:, column]).all():
            found.set_aside(table.names[column], "empty", "ignored")
    columns = [at for at in _described(len(table.names), reshaped) if table.names[at] not in found.roles]
    coded = _judge_numbers(table, columns, found)
    for name in (table.names[at] for at in _described(len(table.names), reshaped)):
        if vocabulary.names(vocabulary.TARGET, name) and found.roles.get(name) != "ignored":
            found.roles[name] = "target"
            if name not in table.levels:
                found.reasons[name] = "target"
            break
    analysed = [table.names[at] for at in columns if table.names[at] not in found.roles]
    found.notices += _doubts(table, analysed, coded)
    if label := label or _best_label(table, found):
        found.roles[label] = "label"
    return found


def _judge_numbers(table: Table, columns: list[int], found: Roles) -> dict[str, Vector]:
    """Returns the distinct values of the remaining columns that hold a few whole numbers."""
    survey = any(vocabulary.names(vocabulary.RESPONSE_ID, name) for name in table.names[:30])
    coded: dict[str, Vector] = {}
    for column in columns:
        name, values = table.names[column], present(table.cells[:5000, column])
        if not len(values):
            continue
        whole = is_whole(values)
        if survey and vocabulary.names(vocabulary.SURVEY_RECORD, name):
            found.set_aside(name, "survey record")
        elif _holds_notes(table, column):
            found.set_aside(name, "stray notes", "ignored")
        elif reason := _placing(values, name) or (whole and _numbering(values, name, column == 0)):
            found.set_aside(name, reason)
        elif whole and len(levels := np.unique(values)) <= min(_MOST_CLASSES, max(2, len(table.cells) // 2)):
            if _is_class_name(name, len(levels)):
                found.set_aside(name, "class code")
            else:
                coded[name] = levels
    measured = [table.names[column] for column in columns if table.names[column] not in found.roles]
    if len(measured) > 2:
        _judge_edges(table, measured, coded, found)
        _judge_strangers(table, [name for name in measured if name not in found.roles], coded, found)
    return coded


def _holds_notes(table: Table, column: int) -> bool:
    """Whether it has no name, though the others have, and next to no cells."""
    unnamed = table.header and re.fullmatch(r"Column \d+", table.names[column])
    return bool(unnamed and np.isnan(table.cells[:, column]).mean() > 0.8)


def _placing(values: Vector, name: str) -> str | None:
    """Whether the column says when or where a row was measured."""
    words = vocabulary.words(name)
    if vocabulary.MAP_GRID.fullmatch(words):
        return "coordinate"
    if vocabulary.CLOCK.fullmatch(words) and len(values) > 9 and (steps := np.diff(values)).min() > 0:
        # Race times may be sorted too, but do not tick.
        return "time" if np.ptp(np.quantile(steps, [0.1, 0.9])) < 0.5 * np.median(steps) else None
    in_calendar = any(
        pattern.fullmatch(words) and np.isin(values, np.arange(low, high + 1)).all()
        for pattern, low, high in vocabulary.CALENDAR
    )
    return "date" if in_calendar or (vocabulary.DATE.fullmatch(words) and _are_dates(values, name)) else None


def _is_class_name(name: str, levels: int) -> bool:
    # Education is also measured, in years.
    return vocabulary.names(vocabulary.CLASS, name) and (levels < 9 or vocabulary.words(name) != "education")


def _numbering(values: Vector, name: str, first: bool) -> str | None:
    count, steps = len(values), np.diff(values)
    rising = count > 3 and bool((steps > 0).all())
    if rising and vocabulary.names(vocabulary.YEAR, name):
        return "date"
    if count > 4 and (steps == 1).all() and (first or (values[0] in (0, 1) and count > 7)):
        return "row number"
    if count > 4 and vocabulary.names(vocabulary.CODE, name) and all_differ(values):
        return "identifier"
    if vocabulary.names(vocabulary.OBSERVATION, name) and values.min() >= 0:
        # "No" is also nitric oxide, and "cases" and "samples" are counts.
        unambiguous = re.fullmatch(
            r"sample|subject|patient|participant|respondent|animal|mouse|plot", name.lower()
        )
        restarting = count > 9 and (steps == 1).mean() > 0.8
        if (
            unambiguous
            or restarting
            or (all_differ(values) and (first or rising) and not name.lower().endswith("s"))
        ):
            return "identifier"
    if first and rising and count >= 30 and np.ptp(values) < 5 * count and len(np.unique(steps)) > 1:
        return "identifier"
    if count >= 20 and values.min() >= 1e8 and values.max() < 1.01 * values.min() and all_differ(values):
        return "identifier"
    return None


def _judge_edges(table: Table, measured: list[str], coded: Mapping[str, Vector], found: Roles) -> None:
    """A first or last column that is unlike the others may hold classes or, without a header, identifiers."""
    headless = table.guesses.reading.header_rows == 0
    if headless and measured[0] == table.names[0] and _dwarfs_the_rest(table, measured):
        found.set_aside(measured[0], "identifier")
    if any(vocabulary.names(vocabulary.CLASS, name) for name in found.roles):
        return
    for name in (measured[-1], measured[0]):
        if name not in coded or not 2 <= len(levels := coded[name]) <= len(table.cells) / 5:
            continue
        values = present(table.column(name))
        counts = np.unique(values, return_counts=True)[1]
        others = [other for key, other in coded.items() if key != name]
        among_measurements = len(coded) <= max(1, len(measured) / 4) and len(levels) <= 12
        fewest = len(levels) <= 3 and all(len(other) > len(levels) + 1 for other in others)
        alike = 1 + sum((other[0], other[-1]) == (levels[0], levels[-1]) for other in others)
        balanced = len(levels) > 2 and counts.min() >= 10 and counts.max() < 1.3 * counts.min()
        unlike = among_measurements or fewest or (balanced and alike <= max(1, len(measured) / 10))
        in_blocks = counts_up(levels) and np.count_nonzero(np.diff(values)) < len(levels)
        named = vocabulary.words(name) in ("quality", "y", "grade", "rating")
        if unlike and (headless or in_blocks or named):
            found.set_aside(name, "class code")
            return


def _dwarfs_the_rest(table: Table, measured: list[str]) -> bool:
    """Whether the first column holds long whole numbers that seldom repeat, as no other does."""
    top = table.cells[:500, [table.positions[name] for name in measured]]
    first, rest = top[:, 0], np.fmax.reduce(np.abs(top[:, 1:]), axis=None)
    varied = len(np.unique(first)) > max(15, 0.8 * len(first))
    return bool(varied and (first == np.floor(first)).all() and np.median(first) > max(1e5, 50 * rest))


def _judge_strangers(table: Table, measured: list[str], coded: Mapping[str, Vector], found: Roles) -> None:
    by_evidence: dict[str, list[str]] = {}
    for name, reason, evidence in strangers.find(table, measured, coded):
        if name not in found.roles:
            found.set_aside(name, reason, "ignored" if reason == "rounding residue" else "metadata")
            by_evidence.setdefault(evidence, []).append(name)
    for evidence, names in by_evidence.items():
        remedy = Remedy(
            f"Analyse {'it' if len(names) == 1 else 'them'}", roles=dict.fromkeys(names, "variable")
        )
        said = f"Not analysed, because {evidence}: {listed([f'“{name}”' for name in names])}."
        found.notices.append(Notice(said, (remedy,)))


def _doubts(table: Table, analysed: list[str], coded: Mapping[str, Vector]) -> Iterator[Notice]:
    """Numbers that some would analyse and others would not."""
    doubts = [
        name
        for name in analysed
        if vocabulary.names(vocabulary.POSITION, name) or vocabulary.names(vocabulary.MAIN_CLASS, name)
    ]
    few = {name: coded[name] for name in analysed if name in coded and 1 < len(coded[name]) <= 12}
    codes = [
        name
        for name, levels in few.items()
        if len(levels) <= min(12, len(table.cells) / 5)
        and ((len(levels) <= 4 and counts_up(levels)) or (name == analysed[-1] and len(few) == 1))
    ]
    if len(few) <= 0.6 * len(analysed) and len(analysed) <= 50:  # else such values are the table's nature
        doubts += [name for name in codes if name not in doubts]
    first = present(table.column(analysed[0])[:5000]) if analysed else np.empty(0)
    sorted_by = len(first) > 9 and is_whole(first) and (np.diff(first) >= 0).all() and first[0] < first[-1]
    if sorted_by and analysed[0] not in doubts:
        doubts.insert(0, analysed[0])
    if doubts and len(analysed) - len(doubts) > 1:
        names = listed([f"“{name}”" for name in doubts])
        text = f"Analysed as measurements, but perhaps codes or positions: {names}."
        label = f"Set {names} aside" if len(doubts) == 1 else "Set them aside"
        yield Notice(text, (Remedy(label, roles=dict.fromkeys(doubts, "metadata")),))


def _best_label(table: Table, found: Roles) -> str | None:
    rows = len(table.cells)

    def merit(name: str) -> tuple[bool, bool, bool]:
        row_numbers = name == "Column 1" and table.levels[name][0].isdigit()
        named = (vocabulary.heads_labels(name) or name == table.names[0]) and not row_numbers
        return (
            found.reasons.get(name) != "date" or name == table.names[0],
            named,
            len(table.levels[name]) == rows,
        )

    varied = [
        name
        for name, levels in table.levels.items()
        if found.roles[name] == "metadata"
        and (len(levels) > rows / 2 or (len(levels) > _MOST_CLASSES and vocabulary.heads_labels(name)))
        and not (len(levels) < rows and vocabulary.names(vocabulary.CLASS, name))
    ]
    return max(varied, key=merit, default=None)


def best_group(table: Table, roles: Mapping[str, Role], reasons: Mapping[str, str]) -> str | None:
    """A column with a handful of levels, by preference one that is named like a class and has no gaps."""
    merits = {}
    for name, role in roles.items():
        if role not in ("metadata", "target") or reasons.get(name, "class code") not in (
            "class code",
            "target",
        ):
            continue
        values = table.column(name)
        known = present(values)
        count = len(table.levels[name]) if name in table.levels else len(np.unique(known))
        if 2 <= count <= min(_MOST_CLASSES, len(known) - 1) and len(known) > len(values) / 2:
            words = vocabulary.words(name)
            named = vocabulary.names(vocabulary.CLASS, name) + bool(vocabulary.MAIN_CLASS.fullmatch(words))
            merits[name] = (count <= 12, named, len(known) == len(values))
    return max(merits, key=merits.__getitem__, default=None)
