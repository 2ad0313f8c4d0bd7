"""How plain pandas reads the analysed columns of a file, where it can."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcascope.analysis.arrays import Indices
from pcascope.analysis.observations.grouping import label_column
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.categories import categories, recoded
from pcascope.analysis.reading.sample_sheets import JOINING
from pcascope.analysis.reading.tokens import SEPARATORS
from pcascope.analysis.table import Source, Table

_READING = "the way this file is read"
_DEFAULTS = {"sep": ",", "encoding": "utf-8", "skiprows": 0, "decimal": "."}


class NotBriefError(Exception):
    """The message names the step that would take too many lines of pandas."""


@dataclass(frozen=True)
class PlainReading:
    code: str  # assigns the DataFrame `table`
    labels: str  # code for the rows' names, or else their numbers
    table: Table
    first_column: int = 0  # the table's first column that pandas sees

    def positions(self, names: Sequence[str]) -> Indices:
        found = np.array([self.table.positions.get(name, -1) for name in names], dtype=np.intp)
        found -= self.first_column
        if (found < 0).any():
            raise NotBriefError("the use of descriptions of the observations as variables")
        return found


def plain_reading(analysis: Analysis) -> PlainReading:
    preparation, source = analysis.get(PREPARATION), analysis.source()
    table = analysis.under(analysis.options.changed(**dict.fromkeys(JOINING))).get(TABLE)
    if table.guesses.reading.observations == "columns" and not preparation.model.encodings:
        return _transposed(source, table, preparation)
    if table.pandas_arguments is None:
        raise NotBriefError(_READING)
    arguments: dict[str, Any] = {**table.pandas_arguments, "low_memory": False}
    labels = "table.index + 1"
    if (label := label_column(analysis.get(TABLE), analysis.options)) in table.positions:
        position = table.positions[label]
        arguments["dtype"] = {arguments["usecols"][position] if "usecols" in arguments else position: "str"}
        labels = f"table.iloc[:, {position}]"
    reading = PlainReading(f"table = {_call(arguments)}", labels, table)
    if preparation.model.encodings:
        _check_levels(source, arguments, reading, preparation)
    return reading


def _transposed(source: Source, table: Table, preparation: Preparation) -> PlainReading:
    """Try the usual arguments, and see whether they give the same numbers."""
    guessed = table.guesses.reading
    if guessed.header_rows != 1 or guessed.separator is None or guessed.layout == "long":
        raise NotBriefError(_READING)
    above, described = guessed.skip_rows or 0, guessed.annotation_rows or 0
    arguments: dict[str, Any] = {
        "sep": SEPARATORS[guessed.separator],
        "encoding": guessed.encoding,
        "compression": "gzip" if source.name.endswith(".gz") else None,
        "skiprows": [*range(above), *range(above + 1, above + 1 + described)] if described else above,
        "nrows": len(table.names) - 1 - described,
        "decimal": "," if guessed.decimal == "comma" else ".",
    }
    count = len(table.cells)
    code = f"table = {_call(arguments)}\ntable = table.iloc[:, -{count}:].T  # observations are in columns"
    reading = PlainReading(code, "table.index", table, 1 + described)
    positions = reading.positions(preparation.model.inputs)
    try:
        values = pd.read_csv(source.path, **arguments).iloc[positions, -count:].to_numpy(float).T
        expected = table.cells[:, positions + 1 + described]
        if values.shape == expected.shape and np.allclose(values, expected, 1e-12, 0, equal_nan=True):
            return reading
    except (ValueError, IndexError, OSError):
        pass
    raise NotBriefError(_READING)


def _check_levels(
    source: Source, arguments: dict[str, Any], reading: PlainReading, preparation: Preparation
) -> None:
    """pandas must see the same levels, and in the same order, which settles the sign of tied weights."""
    rows, encodings = preparation.prepared.rows, preparation.model.encodings
    places = reading.positions([encoding.column for encoding in encodings]).tolist()
    if "usecols" in arguments:
        places = [arguments["usecols"][place] for place in places]
    frame = pd.read_csv(source.path, **arguments | {"usecols": places})
    for encoding, place in zip(encodings, places, strict=True):
        column = frame[place].iloc[rows]
        theirs = pd.factorize(column, sort=column.dtype.kind in "if")[0]
        codes, spellings = categories(reading.table, encoding.column, rows)
        if not np.array_equal(theirs, recoded(codes, encoding.positions(spellings))):
            raise NotBriefError("the encoding of these categories")


def _call(arguments: dict[str, Any]) -> str:
    given = [f"{name}={value!r}" for name, value in arguments.items() if value != _DEFAULTS.get(name, ...)]
    return "pd.read_csv(\n" + "".join(f"    {each},\n" for each in ["sys.argv[1]", *given]) + ")"
