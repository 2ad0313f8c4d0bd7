"""Cells that stand for something else: -999 for "missing", and a dash for zero."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Mask, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading.columns import Tally, reclassify
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.header import among
from pcascope.analysis.reading.numerals import Kind, Notation, is_word, parse

Codes = dict[str, tuple[str, ...]]  # by column

_NINES = [float(f"{'9' * digits}.{decimals}") for digits in range(2, 9) for decimals in ("0", "9", "99")]
_USUAL = np.array([*_NINES, *(-code for code in _NINES), -9, -999.25, -32768])
# Surveys tell "refused" from "does not know" by a second code.
_BESIDE_THEM = np.array([97, 98, 997, 998, 9998, 77, 88, 777, 888, 8888, -7, -8, -77, -88, -98, -888, -998])
_FEWEST_OTHERS = 5  # values that a code can be far from
_UNMISTAKABLE = 999  # once it is a code in one column, it is one wherever it is the extreme
_BY_CHANCE = 0.02  # the share of columns of counts whose largest is 99 or 999, at the very most


def declared_codes(entries: Iterable[str], names: Sequence[str] | None) -> Codes:
    """From COLUMN=CODE. The columns must be among `names`, if these are given."""
    codes: Codes = {}
    for entry in (entries := list(entries)):
        name, _, code = entry.rpartition("=")
        if not (name and code.strip()) or (names is not None and name not in names):
            cause = (
                f"The table has no column named “{name}”" if name and code.strip() else "Write COLUMN=CODE"
            )
            rest = [other for other in entries if other != entry]
            raise InputError(
                f"{cause} for the missing code “{entry}”.", Remedy("Forget it", {"missing_in": rest})
            )
        codes[name] = (*codes.get(name, ()), code.strip())
    return codes


def mark_missing(frame: Frame, tally: Tally, codes: Mapping[str, Sequence[str]], notation: Notation) -> None:
    for column in np.flatnonzero(among(frame.names, codes)).tolist():
        spellings = pa.array(codes[frame.names[column]], pa.string())
        found = np.isin(frame.values[:, column], parse(spellings, notation)[0])
        if is_word(frame.kinds[:, column]).any():
            found |= pc.is_in(frame.spell_column(column), spellings).to_numpy(zero_copy_only=False)
        reclassify(frame, tally, np.flatnonzero(found), column, Kind.CODED, np.nan)


def guess_far_codes(frame: Frame, numeric: Mask, options: ReadOptions) -> tuple[Codes, list[Notice]]:
    """Customary codes that lie far from their columns' other values. A lone one is only suspected."""
    far: dict[float, list[int]] = {}
    extremes = [extreme.reduce(frame.values) for extreme in (np.fmin, np.fmax)]
    for column in np.flatnonzero(numeric & np.isin(extremes, _USUAL).any(axis=0)).tolist():
        for code in _far_codes(frame.values[:, column]):
            far.setdefault(code, []).append(column)
    codes: Codes = {}
    notices = []
    for code, columns in far.items():
        if code > 0 and len(columns) < _BY_CHANCE * numeric.sum():
            continue
        cells = np.count_nonzero(frame.values[:, columns] == code)
        if cells > 1 and abs(code) >= _UNMISTAKABLE:
            columns = np.flatnonzero(numeric & np.equal(extremes, code).any(axis=0)).tolist()
            cells = np.count_nonzero(frame.values[:, columns] == code)
        names = [frame.names[column] for column in columns]
        spelled = f"{code:.10g}".replace(".", "," if options.decimal == "comma" else ".")
        if cells > 1 or options.far_codes == "missing":
            codes |= {name: (*codes.get(name, ()), spelled) for name in names}
            where = f"{counted(int(cells), 'cell')} of {listed(names)}"
            text = f"Treated {spelled} as a code for “missing” in {where}: it lies far from the other values."
            notices.append(Notice(text, (Remedy("Read it as a number", {"far_codes": "numbers"}),)))
        else:
            text = f"{spelled} in {listed(names)} looks like a code for “missing”, but was read as a number."
            remedy = Remedy(f"Treat {spelled} as missing", {"far_codes": "missing"})
            notices.append(Notice(text, (remedy,), "warning"))
    return codes, notices


def _far_codes(values: Vector) -> list[float]:
    """Further from the other values than these are wide, or the only negative ones."""
    values, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    suspect = np.isin(values, _USUAL) | np.isin(values, _BESIDE_THEM)
    if counts[~suspect].sum() < _FEWEST_OTHERS:
        return []
    low, high = values[~suspect][[0, -1]]
    # A column such as 0, 0, 0, 99 may hold two doses.
    return [
        code
        for code in values[suspect].tolist()
        if (code < 0 <= low and (code < -90 or low - code > (high - low) / 2))
        or (max(low - code, code - high) > high - low and (high > low or abs(code) >= _UNMISTAKABLE))
    ]


def guess_dashes(frame: Frame, tally: Tally, numeric: Mask) -> tuple[bool, list[Notice]]:
    """Whether a dash is zero: it is where the values come close to zero, and yet none is written as 0."""
    dashes = tally.counts[Kind.DASH]
    columns = np.flatnonzero(numeric & (dashes > 0) & (tally.numbers > 0))
    if not len(columns):
        return False, []
    values = frame.values[:, columns]
    least = np.fmin.reduce(values)
    near_zero = least < 0.4 * np.nanmean(values, axis=0)
    total = dashes[columns].sum()
    where = f"{counted(total, 'dash', 'dashes')} in {listed([frame.names[column] for column in columns], 3)}"
    if (least > 0).all() and total > 2 and dashes[columns[near_zero]].sum() > total / 2:
        text = f"Read {where} as zero, because the values come close to zero and none is written as 0."
        return True, [Notice(text, (Remedy("Treat them as missing", {"dashes": "missing"}),))]
    return False, [Notice(f"Treated {where} as missing.", (Remedy("Read them as zero", {"dashes": "zero"}),))]


def dashes_to_zero(frame: Frame, tally: Tally, numeric: Mask) -> None:
    for column in np.flatnonzero(numeric & (tally.counts[Kind.DASH] > 0)).tolist():
        rows = np.flatnonzero(frame.kinds[:, column] == Kind.DASH)
        reclassify(frame, tally, rows, column, Kind.TRANSLATED, 0)
