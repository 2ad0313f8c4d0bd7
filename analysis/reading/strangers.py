"""Columns of numbers that are unlike the others, and so no measurements of the same kind.

Each rule goes by the values, and yields a column with its reason and its evidence.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.numerals import has_fractions, present
from pcascope.analysis.table import Table

Finding = tuple[str, str, str]  # the column, what it is, and the evidence for that
Coded = Mapping[str, Vector]  # the distinct values of the columns that hold a few whole numbers

_ROUNDING = 1e-12  # of a sum in double precision, relative to its terms
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?=\D*$)")  # the last one of a name


def all_differ(values: Vector) -> bool:
    return len(np.unique(values[:2000])) == len(values[:2000])


def is_whole(values: Vector) -> bool:
    """Past 10¹³ it says nothing that the fractions are gone."""
    return not has_fractions(values) and not (np.abs(values) > 1e13).any()


def counts_up(levels: Vector) -> bool:
    return bool(levels[0] in (0, 1) and (np.diff(levels) == 1).all())


def find(table: Table, measured: list[str], coded: Coded) -> Iterator[Finding]:
    """Among the columns that would be analysed."""
    yield from _leading_codes(table, measured, coded)
    yield from _residues(table, measured)
    yield from _beside_ratings(table, measured, coded)
    yield from _beside_a_series(measured)


def _leading_codes(table: Table, measured: list[str], coded: Coded) -> Iterator[Finding]:
    """Tables start with what their rows are sorted by: a place's code, a group's number, a replicate's."""
    text = [name for name in table.names[:6] if len(table.levels.get(name, ())) > 0.8 * len(table.cells)]
    names_at = next((table.positions[name] for name in text if not table.levels[name][0][:1].isdigit()), 0)
    for name in measured[: min(4, (len(measured) - 1) // 2)]:
        values = present(table.column(name)[:5000])
        if len(values) < 6 or not is_whole(values) or values.min() < 0:
            return
        steps = np.diff(values)
        levels, counts = np.unique(values, return_counts=True)
        if table.positions[name] < names_at and not _is_group(values, levels, counts):
            yield name, "identifier", "its whole numbers stand in front of the rows' names"
        elif len(levels) == len(values) > 19 and _are_area_codes(values):
            yield name, "identifier", "its whole numbers are equally long, and in order"
        elif name == measured[0] and len(values) > 9 and (steps == steps[0]).all() and steps[0] > 0:
            yield name, "identifier", "its whole numbers rise in equal steps"
        elif _is_group(values, levels, counts) and not _is_common(name, coded, measured):
            yield name, "class code", "the rows are arranged by its few whole numbers"
        else:
            return


def _are_area_codes(values: Vector) -> bool:
    steps, digits = np.diff(values), {len(f"{end:.0f}") for end in (values.min(), values.max())}
    rising = len(digits) == 1 and (steps > 0).mean() > 0.9
    return bool(rising and (min(digits) > 5 or (min(digits) > 3 and np.isin(steps, (1, 2, 10)).mean() > 0.5)))


def _is_group(values: Vector, levels: Vector, counts: Indices) -> bool:
    if not 2 <= len(levels) <= len(values) / 2:
        return False
    runs = np.count_nonzero(np.diff(values)) + 1
    balanced = counts.min() == counts.max()
    if runs == len(levels):  # a table sorted by age has many runs, of uneven length
        few = counts_up(levels) or (len(levels) <= 6 and len(values) >= 5 * len(levels))
        return bool(balanced or (few and len(values) >= 12))
    # Replicates within groups: 1, 2, 3, 1, 2, 3.
    steps = np.diff(values)
    cycles = ((steps == 0) | (steps == 1) | (steps == 1 - len(levels))).all() and len(values) >= 12
    return bool(balanced and levels[0] == 1 and counts_up(levels) and cycles and len(levels) > 2)


def _is_common(name: str, coded: Coded, measured: list[str]) -> bool:
    """Whether many other columns have the same range, as the items of a questionnaire do."""
    return name in coded and sum(other[-1] == coded[name][-1] for other in coded.values()) > max(
        2, len(measured) / 3
    )


def _residues(table: Table, measured: list[str]) -> Iterator[Finding]:
    """Rounding leaves a few multiples of one tiny amount, which a tiny measurement does not have."""
    top = table.cells[:2000, [table.positions[name] for name in measured]]
    largest = np.fmax.reduce(np.abs(top))
    tiny = (largest > 0) & (largest < _ROUNDING * np.median(np.nan_to_num(largest)))
    for column in np.flatnonzero(tiny).tolist():
        values = present(top[:, column])
        multiples = values / np.abs(values[values != 0]).min()
        counts = np.array_equal(values, values.round(2))  # such as 0 and 1 beside a nation's product
        if values.min() <= 0 and not counts and np.abs(multiples - multiples.round()).max() < 0.01:
            yield measured[column], "rounding residue", "it is zero but for rounding"


def _beside_ratings(table: Table, measured: list[str], coded: Coded) -> Iterator[Finding]:
    """Age, a yes or no and a total score are not further answers on a rating scale."""
    tops = {name: levels[-1] for name, levels in coded.items() if levels[0] >= 0 and 3 <= levels[-1] <= 10}
    uses = Counter(tops.values())
    scales = [top for top, count in uses.items() if count >= max(3, len(measured) / 5)]
    items = [name for name, top in tops.items() if top in scales]
    # Counts of rare species also end at 3 or 4, but most of them are 0.
    if (
        len(items) < max(6, 2 * len(measured) / 3)
        or np.mean([(table.column(name)[:500] == 0).mean() for name in items]) > 0.4
    ):
        return
    families = Counter(_NUMBER.sub("#", name) for name in measured)  # WS1, WS2, ... are items on any scale
    for name in measured:
        if (name not in tops or tops[name] > max(scales)) and families[_NUMBER.sub("#", name)] < 3:
            yield name, "describes the respondents", f"{len(items):,} other columns share a rating scale"


def _beside_a_series(measured: list[str]) -> Iterator[Finding]:
    """Sugar content is not a further wavelength, whether these are called 900 or NIR.900 nm."""
    if len(measured) < 30:
        return
    pattern = Counter(_NUMBER.sub("#", name) for name in measured).most_common(1)[0][0]
    numbers = [
        found[0] for name in measured if _NUMBER.sub("#", name) == pattern and (found := _NUMBER.search(name))
    ]
    places = [
        float(number.replace(",", ".")) for number in numbers if vocabulary.ON_AN_AXIS.fullmatch(number)
    ]
    ordered = pattern == "#" or places in (sorted(places), sorted(places, reverse=True))
    if ordered and len(places) >= max(30, 0.85 * len(measured)):
        for name in measured:
            if not any(map(str.isdigit, name)):
                yield name, "not part of the series", f"{len(places):,} other columns form a series"
