"""What each cell holds: a number in any usual spelling, a mark for "missing", or a word."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.labels import string_buffers

Kinds = NDArray[np.uint8]


class Kind(IntEnum):
    """Numbers come first, then missing cells, then words."""

    PLAIN = 0
    DRESSED = 1  # with a percent or currency sign, or an unusual minus
    GROUPED = 2  # with thousands separators
    OTHER_MARK = 3  # with the decimal mark that the rest of the file does not use
    BELOW = 4  # "<0.5"
    ABOVE = 5
    ANNOTATED = 6  # "5.2 ± 0.3": a word, until its column is known to hold numbers
    TRANSLATED = 7  # a dash that means zero, or a rating in words
    INFINITE = 8
    BLANK = 9
    MISSING = 10  # "NA", or a code that the user declared for all columns
    CODED = 11  # a code for "missing" in its own column
    DASH = 12
    UNMEASURED = 13  # "Undetermined": missing, but perhaps because it was too low to measure
    WORD = 14


def is_number(kinds: Kinds) -> Mask:
    return kinds < Kind.BLANK.value


def is_word(kinds: Kinds) -> Mask:
    return np.equal(kinds, Kind.WORD.value)


def mostly_numbers(kinds: Kinds, axis: int = 0) -> Mask:
    return np.asarray(is_number(kinds).sum(axis) > is_word(kinds).sum(axis))


def mostly_words(kinds: Kinds, axis: int = 0) -> Mask:
    return np.asarray(is_word(kinds).sum(axis) > is_number(kinds).sum(axis))


def present(values: Vector) -> Vector:
    return values[~np.isnan(values)]


def has_fractions(values: Vector) -> bool:
    return bool((values > np.floor(values)).any())


@dataclass(frozen=True)
class Notation:
    comma: bool = False  # is the decimal mark
    missing_codes: tuple[str, ...] = ()
    converted: bool = False  # revision 1 spelled the true numbers of a workbook with a point, and parsed them

    @property
    def missing_numbers(self) -> Vector:
        """The value of each missing code, or NaN."""
        return _parse_unusual(pa.array([code.strip() for code in self.missing_codes], pa.string()), self)[0]


_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_MISSING = (
    r"(?i)^(n\.?/?a\.?|[-+]?nan|<na>|null|none|nil|missing|unknown|not available|\\N|\.+|…|[-–—_?*:]+"
    r"|#(n/a|nv|value!|wert!|valeur!|div/\d!|ref!|num!|null!|name\?)|err:\d+)$"
)
_UNMEASURED = (
    r"(?i)^(undetermined|undet\.?|no c[tq]|n\.?/?[dq]\.?|not (detected|determined|measured)|filtered"
    r"|b\.?d\.?l?\.?|(<|b|below)? ?(l?lo[dq]|m?dl))$"
)
_CURRENCY = r"(?:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|kr\.?|zł)"
_DRESS = rf"(?:[^a-zA-Z]|[eE]|{_CURRENCY})*"
_COULD_BE_NUMBER = rf"^{_DRESS}[0-9０-９]{_DRESS}$"
_GROUPED = r"^[-+]?([1-9]\d{0,2}([,' ’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$"
_OTHER_MARK = r"^[-+]?(\d*|[1-9]\d{0,2}([. ]\d{3})+),\d+([eE][-+]?\d+)?$"
_UNDRESSING = (
    ("[−–—‒‐]", "-"),
    (rf"^'|^[<>≤≥]=? *| *{_CURRENCY} *| *[%‰]$", ""),
    (r"^\((.*)\)$", r"-\1"),  # as accountants write negative numbers
    (r"^([\d.,' ]+)-$", r"-\1"),
    (r"^([-+]) +", r"\1"),
)
# Letters are those of significance groups and of statistical offices. Others may be units or multipliers.
_ANNOTATED = (
    r"^(?P<number>[-+−]?\d[\d.,]*)"
    r"(?: *(?:±|\+/-).*| *[*†‡]+| ?[a-f]{1,3}| [bdeprsu]{1,2}| ?[ᵃᵇᶜᵈᵉᶠ]+| *= *\pL.*| [-–] \pL.*| \(\pL.*\))$"
)
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_ONES = bytes.maketrans(b"023456789", b"111111111")


def matches(cells: pa.StringArray, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False), dtype=bool)


def misfit(values: Vector, others: Vector) -> float:
    """By how many powers of ten the typical sizes of two sets of numbers differ; 0 if one has none."""
    sizes = [np.abs(each[np.isfinite(each) & (each != 0)]) for each in (values, others)]
    return abs(float(np.log10(np.median(sizes[0]) / np.median(sizes[1])))) if all(map(len, sizes)) else 0


def columns_are_alike(values: Matrix) -> bool:
    """Samples are measured in one unit, while variables seldom are."""
    ranked, counts = np.sort(np.abs(values), axis=0), np.isfinite(values).sum(axis=0)
    sizes = ranked[(0.9 * counts).astype(int), np.arange(len(counts))][counts > 0]
    if not len(sizes):
        return False
    low, high = np.quantile(sizes, [0.1, 0.9])
    return bool(high <= 8 * low)


def parse(
    cells: pa.StringArray, notation: Notation, wordy: Mask | None = None, known: Vector | None = None
) -> tuple[Vector, Kinds]:
    """Each cell's value, or NaN, and its kind.

    Cells marked `wordy` are unlikely to be plain numbers. Those with a `known` value are not parsed.
    """
    offsets, data = string_buffers(cells)
    pointed = _with_points(cells, notation)
    filled = offsets[1:] > offsets[:-1]
    if known is not None:
        filled &= np.isnan(known)
    ends_in_digit = data.take(offsets[1:] - 1, mode="clip") - ord("0") < 10
    plain = filled & ends_in_digit & (data.take(offsets[:-1], mode="clip") <= ord("9"))
    if wordy is not None:
        plain &= ~wordy
    try:
        values = _cast(pointed, plain)
    except pa.ArrowInvalid:
        plain &= matches(pointed, _PLAIN)
        values = _cast(pointed, plain)
    kinds = ~filled * np.uint8(Kind.BLANK)
    if len(others := np.flatnonzero(filled & ~plain)):
        unusual = cells.take(others)
        # Whether a cell is a number does not depend on its digits, and without them names and dates repeat.
        values[others], kinds[others] = _parse_distinct(_translated(unusual, _ONES), notation)
        if (numbers := ~np.isnan(values[others])).any():
            others = others[numbers]
            values[others], kinds[others] = _parse_distinct(unusual.filter(numbers), notation)
    if known is not None:
        true = ~np.isnan(known)
        values[true], kinds[true] = known[true], Kind.PLAIN
    kinds[np.isinf(values)] = Kind.INFINITE
    if notation.missing_codes:
        codes = pa.array([code.strip() for code in notation.missing_codes])
        declared = pc.is_in(cells, codes).to_numpy(zero_copy_only=False)
        declared |= np.isin(values, notation.missing_numbers)
        values[declared], kinds[declared] = np.nan, Kind.MISSING
    return values, kinds


def parse_annotated(cells: pa.StringArray, notation: Notation) -> Vector:
    """The number in front of an error, a flag or the wording of a rating; NaN in other cells."""
    numbers = pc.struct_field(pc.extract_regex(cells, _ANNOTATED), "number")
    return parse(numbers.fill_null(""), notation)[0]


def _with_points(cells: pa.StringArray, notation: Notation) -> pa.StringArray:
    """Swapping commas and points lets one grammar serve both notations."""
    return _translated(cells, _SWAP_MARKS) if notation.comma else cells


def _translated(cells: pa.StringArray, table: bytes) -> pa.StringArray:
    offsets, data = string_buffers(cells)
    translated = data.tobytes().translate(table)
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(translated))


def _cast(cells: pa.StringArray, chosen: Mask) -> Vector:
    offsets, data = string_buffers(cells)
    valid = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    masked = pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(data), valid)
    numbers = np.frombuffer(masked.cast(pa.float64()).buffers()[1], np.float64, len(cells))
    numbers[~chosen] = np.nan
    return numbers


def _parse_distinct(cells: pa.StringArray, notation: Notation) -> tuple[Vector, Kinds]:
    spellings = cells.dictionary_encode()
    values, kinds = _parse_unusual(spellings.dictionary, notation)
    return values.take(spellings.indices), kinds.take(spellings.indices)


def _parse_unusual(cells: pa.StringArray, notation: Notation) -> tuple[Vector, Kinds]:
    values, kinds = np.full(len(cells), np.nan), np.full(len(cells), Kind.WORD, np.uint8)
    if len(likely := np.flatnonzero(matches(cells, _COULD_BE_NUMBER))):
        values[likely], kinds[likely] = _undress(cells.take(likely), notation)
    infinity = r"(?i)^[-+−]?(inf|infinity|∞|1\.#inf)$"
    if len(marks := np.flatnonzero(matches(cells, f"{_MISSING}|{_UNMEASURED}|{infinity}"))):
        kinds[marks] = np.where(matches(cells.take(marks), _MISSING), Kind.MISSING, Kind.UNMEASURED)
        kinds[marks[matches(cells.take(marks), "^[-–—]$")]] = Kind.DASH
        values[marks[matches(cells.take(marks), infinity)]] = np.inf
    return values, kinds


def _undress(cells: pa.StringArray, notation: Notation) -> tuple[Vector, Kinds]:
    # Normalising makes full-width digits and narrow spaces plain, but must not make 12.5¹ into 12.51.
    text = pc.utf8_normalize(pc.replace_substring_regex(cells, r"\p{No}", "?"), "NFKC")
    text = _with_points(text, notation)
    below, above = matches(text, "^[<≤]"), matches(text, "^[>≥]")
    for pattern, replacement in _UNDRESSING:
        text = pc.replace_substring_regex(text, pattern, replacement)
    grouped, other_mark = matches(text, _GROUPED), matches(text, _OTHER_MARK)
    if notation.comma and notation.converted:
        grouped &= ~other_mark
    other_mark &= ~grouped
    if grouped.any():
        text = pc.if_else(grouped, pc.replace_substring_regex(text, "[,' ’]", ""), text)
    if other_mark.any():
        repointed = pc.replace_substring(pc.replace_substring_regex(text, "[. ]", ""), ",", ".")
        text = pc.if_else(other_mark, repointed, text)
    numeric = matches(text, _PLAIN)
    kinds = np.select(
        [~numeric, below, above, grouped, other_mark, matches(_with_points(cells, notation), _PLAIN)],
        [Kind.WORD, Kind.BELOW, Kind.ABOVE, Kind.GROUPED, Kind.OTHER_MARK, Kind.PLAIN],
        Kind.DRESSED,
    )
    return _cast(text, numeric) / np.where(below, 2, 1), kinds.astype(np.uint8)
