"""Whether the observations are the rows or the columns of a file, and what annotates them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix
from pcascope.analysis.notices import Notice, Remedy
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import among, is_class_row
from pcascope.analysis.reading.numerals import (
    Kind,
    columns_are_alike,
    has_fractions,
    is_word,
    mostly_words,
    present,
)

IN_COLUMNS = Remedy("Use the columns as observations", {"observations": "columns"})
IN_ROWS = Remedy("Use the rows as observations", {"observations": "rows"})
_MOST_ANNOTATIONS = 50
_OF_MASS_SPECTRA = (vocabulary.MOLECULE, vocabulary.FEATURE_STATISTIC)


@dataclass(frozen=True)
class Outline:
    """What orientation is judged by."""

    grid: Grid
    names: list[str]
    numeric: Mask  # columns, going by the lower rows

    @classmethod
    def of(cls, grid: Grid) -> "Outline":
        lower = grid.kinds[len(grid.lines) // 2 :][:200]
        return cls(grid, grid.names, ~mostly_words(lower))

    def labels(self, column: int) -> list[str]:
        return list(self.grid.spell_column(np.arange(min(len(self.grid.lines), 200)), column).to_pylist())


def guess_annotation_columns(outline: Outline) -> int:
    """Up to the last column of text or details that has most other columns to its right."""
    names = outline.names
    count = int(bool(outline.grid.header) and vocabulary.heads_labels(names[0]))
    describes = ~outline.numeric
    for column, name in enumerate(names[: 2 * _MOST_ANNOTATIONS]):
        describes[column] |= vocabulary.names(vocabulary.FEATURE_DETAIL, name)
    others = np.cumsum(~describes)
    leading = describes & (2 * others < others[-1])
    if 3 * describes[len(names) // 2 :].sum() > len(names) // 2 > 5:  # each sample has a column of flags
        leading &= others == 0
    return max(count, int(np.flatnonzero(leading[:_MOST_ANNOTATIONS]).max(initial=-1)) + 1)


def guess_details(outline: Outline, columns: int) -> tuple[str, ...]:
    """Numeric columns past the annotation columns that describe the variables too, such as a p-value."""
    names = [name for name, numeric in zip(outline.names, outline.numeric, strict=True) if numeric]
    names = names[int(outline.numeric[:columns].sum()) :]
    if len(names) > 5000:
        return ()
    spoken = {name: vocabulary.words(name) for name in names}
    leading = outline.names[: columns + 2]
    molecular = any(vocabulary.names_any(_OF_MASS_SPECTRA, name) for name in leading)
    for pattern in vocabulary.QUANTITIES if molecular else ():
        if sum(bool(pattern.fullmatch(words)) for words in spoken.values()) > 2:
            return tuple(name for name, words in spoken.items() if not pattern.fullmatch(words))
    return tuple(name for name, words in spoken.items() if vocabulary.FEATURE_DETAIL.fullmatch(words))


def guess_annotation_rows(outline: Outline, columns: int) -> int:
    """Rows of words, rows named like a class, and rows that the annotation columns say nothing about."""
    kinds = outline.grid.kinds
    top = kinds[: min(_MOST_ANNOTATIONS, len(kinds) // 2)]
    annotation = mostly_words(top[:, columns:], axis=1)
    lower = kinds[len(top) :][:200, columns:]
    if mostly_words(lower, axis=1).mean() > 0.05:
        annotation[:] = False  # such rows are everywhere, so they are data
    if columns > 1 and (kinds[len(top) :, 1:columns] != Kind.BLANK).any(axis=1).all():
        annotation |= np.logical_and.accumulate((top[:, 1:columns] == Kind.BLANK).all(axis=1))
    count = int(np.flatnonzero(annotation).max(initial=-1)) + 1
    labels = outline.labels(0) if columns else []
    while count < min(len(top), len(labels)) and _is_coded_class(outline, count, columns, labels[count]):
        count += 1
    return count


def _is_coded_class(outline: Outline, row: int, columns: int, label: str) -> bool:
    values = present(outline.grid.values[row, columns:])
    few = 0 < len(np.unique(values)) <= max(2, len(values) // 3)
    return vocabulary.names(vocabulary.CLASS, label) and few and not has_fractions(values)


def guess_observations(outline: Outline) -> tuple[bool, list[Notice]]:
    """Whether they are in columns, with the reason or the doubt."""
    columns = guess_annotation_columns(outline)
    samples = outline.numeric & (np.arange(len(outline.names)) >= columns)
    samples &= ~among(outline.names, guess_details(outline, columns))
    if not outline.grid.header or samples.sum() < 3 or len(outline.grid.lines) < 2:
        return False, []
    reason, certain = _evidence(outline, columns, samples)
    certain &= columns > 0  # else nothing would name the variables
    if certain:
        return True, [Notice(f"Each column was read as an observation, because {reason}.", (IN_ROWS,))]
    if reason:
        text = f"Are the observations in columns? Each row was read as one, but {reason}."
        return False, [Notice(text, (IN_COLUMNS, Remedy("Keep the rows", IN_ROWS.options)), "warning")]
    return False, []


def _evidence(outline: Outline, columns: int, samples: Mask) -> tuple[str, bool]:
    grid, corner = outline.grid, outline.names[0]
    leading = [outline.labels(column) for column in range(columns)]
    distinct = [len(set(labels)) >= 0.9 * len(labels) for labels in leading]
    labels = leading[int(np.argmax(distinct))] if columns else []
    rows = guess_annotation_rows(outline, columns)
    for row in range(rows if columns else 0):
        words = is_word(grid.kinds[row, samples])
        if words.mean() > 0.5 or not words.any():
            cells = grid.spell_rows(np.array([row]), np.arange(len(samples)))[0].to_pylist()
            if is_class_row(cells, samples) and (
                words.any() or _is_coded_class(outline, row, columns, cells[0])
            ):
                return f"the row “{cells[0]}” sorts the columns into groups", True
    if vocabulary.names(vocabulary.AXIS, corner) and _is_ordered(grid.values[:, 0]) and len(labels) >= 20:
        return f"“{corner}” runs down the first column", True
    heads = [name for name, chosen in zip(outline.names, samples, strict=True) if chosen][:200]
    naming = [name for name, apart in zip(outline.names, distinct, strict=False) if apart]
    features = [name for name in naming if vocabulary.names(vocabulary.FEATURE, name)]
    if features and all(name[:4].isdigit() and 1800 <= int(name[:4]) <= 2100 for name in heads):
        return f"the columns are years and the rows are named in “{features[0]}”", True
    if any(map(any, leading)) and not naming:
        return "", False
    step = max(1, (len(grid.lines) - rows) // 500)
    values = grid.values[rows::step][:, np.flatnonzero(samples)[:200]]
    alike, tall = columns_are_alike(values), len(grid.lines) > samples.sum()
    if (alike or not columns) and _mostly(vocabulary.SAMPLE_ID.fullmatch, heads):
        return f"the columns are named like samples ({heads[0]})", True
    for names in leading:
        if _mostly(vocabulary.FEATURE_ID.fullmatch, names):
            return f"the rows are named like genes or features ({names[-1]})", alike
    if features and alike:
        return f"the rows are named in “{features[0]}”", tall or _rows_differ_in_scale(values)
    statistics = [
        name for name in outline.names[:200] if vocabulary.names(vocabulary.FEATURE_STATISTIC, name)
    ]
    if alike and tall and len(statistics) > 1:
        return f"“{statistics[0]}” describes the rows as genes or peaks", _rows_differ_in_scale(values)
    if alike and tall and vocabulary.names(vocabulary.MOLECULE, corner):
        return f"the rows are named in “{corner}”", _rows_differ_in_scale(values)
    if alike and _rows_differ_in_scale(values) and not all(map(vocabulary.ON_AN_AXIS.fullmatch, heads)):
        return "the columns are alike while the rows differ greatly in size, as variables do", False
    named = bool(naming) and not outline.numeric[0] and _mostly(lambda label: label[:1].isalpha(), labels)
    if alike and named and len(grid.lines) >= max(500, 20 * samples.sum()) and _columns_agree(values):
        return "hundreds of named rows have much the same order in every column, as genes do", False
    if alike and len(grid.lines) >= max(2000, 50 * samples.sum()) and not corner and not outline.numeric[0]:
        return (
            "thousands of named rows and a few similar columns suggest a table of features by samples",
            False,
        )
    return "", False


def _mostly(test: Callable[[str], object], texts: list[str]) -> bool:
    return sum(bool(test(text)) for text in texts) > 0.8 * len(texts)


def _is_ordered(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def _columns_agree(values: Matrix) -> bool:
    """They rank the rows alike, as samples rank genes."""
    ranks = np.argsort(np.argsort(np.nan_to_num(values), axis=0), axis=0)
    return bool(ranks.mean(axis=1).var() > 0.7 * ranks.var())


def _rows_differ_in_scale(values: Matrix) -> bool:
    """The rows explain nearly all the variance of the logarithms, and span more than a factor of ten."""
    usable = np.isfinite(values) & (values > 0)
    logs = np.ma.log10(np.ma.masked_array(values, ~usable)[usable.sum(axis=1) > 2])
    if len(logs) < 3 or (values < 0).mean() > 0.1:
        return False
    between = logs.mean(axis=1).std()
    return bool(between > 0.5 and between**2 > 0.8 * logs.var())
