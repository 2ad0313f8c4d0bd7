"""Sources whose columns have names and types: a DataFrame, or a file that holds one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api import types

from pcascope.analysis.arrays import Indices
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind, Notation, has_fractions, is_number, parse
from pcascope.analysis.reading.refusals import check_cell_length, check_width, too_many_cells


@dataclass(frozen=True)
class Records:
    frame: pd.DataFrame  # the index is in its first columns
    header: list[list[str]]  # one row, or none for an array
    index_columns: int

    @classmethod
    def of(cls, data: pd.DataFrame | NDArray[np.generic], limits: Limits) -> Self:
        if data.ndim != 2 or not data.size:
            raise InputError(f"A table needs rows and columns, but the data has the shape {data.shape}.")
        check_width(data.shape[1], limits)
        if data.size > limits.max_cells:
            raise too_many_cells(limits)
        if isinstance(data, np.ndarray):
            return cls(pd.DataFrame(data, copy=False).infer_objects(), [], 0)
        names, index = [*map(_name, data.columns.tolist())], data.index
        if isinstance(index, pd.RangeIndex) and index.name is None:
            return cls(data.infer_objects(), [names], 0)
        parts = [index.set_names([None] * index.nlevels).to_frame(index=False), data.reset_index(drop=True)]
        labels = ["index" if name is None else _name(name) for name in index.names]
        labels = [f"{label} (index)" if label in names else label for label in labels]
        return cls(pd.concat(parts, axis=1).infer_objects(), [[*labels, *names]], len(labels))

    def cells(self, lines: Indices, places: Indices) -> pa.StringArray:
        """These cells as text, row after row. Lines count the rows from 1."""
        columns = [_spelled(column) for _, column in self.frame.iloc[lines - 1, places].items()]
        by_row = np.arange(len(lines) * len(places)).reshape(len(places), len(lines)).T.ravel()
        return pa.concat_arrays([pa.array([], pa.string()), *columns]).take(by_row)

    def corner(self, size: int) -> list[list[str]]:
        height, width = np.minimum(self.frame.shape, size)
        cells = self.cells(np.arange(1, height + 1), np.arange(width)).to_pylist()
        return [*(row[:size] for row in self.header), *np.reshape(cells, (height, width)).tolist()][:size]

    def grid(self, notation: Notation) -> Grid:
        count, width = self.frame.shape
        dtypes = self.frame.dtypes.tolist()
        real = set(filter(types.is_any_real_numeric_dtype, set(dtypes)))
        others = [place for place, dtype in enumerate(dtypes) if dtype not in real]
        numbers = self.frame
        if others:  # to blank these is much quicker than to select thousands of the rest
            numbers = numbers.copy(deep=False)
            numbers.isetitem(others, np.zeros((count, len(others))))
        values = np.asfortranarray(numbers.to_numpy(float, copy=True, na_value=np.nan))
        kinds = np.zeros((count, width), np.uint8, order="F")
        values.T[np.isin(values.T, notation.missing_numbers)] = np.nan  # transposed, to follow the memory
        kinds.T[np.isinf(values.T)] = Kind.INFINITE
        kinds.T[np.isnan(values.T)] = Kind.BLANK
        kept, labels = {}, set(range(self.index_columns))
        for place in others:
            column = self.frame.iloc[:, place]
            kept[place] = _spelled(column)
            check_cell_length(kept[place])
            values[:, place], kinds[:, place] = parse(kept[place], notation)
            # Numbers that were stored as text are codes, unless they have fractions or some are true numbers.
            fractions = has_fractions(values[:, place])
            mixed = column.dtype == object and types.infer_dtype(column) != "string"
            coded = is_number(kinds[:, place]).any() and not (fractions or mixed)
            if isinstance(column.dtype, pd.CategoricalDtype) or coded:
                labels.add(place)
        return Grid(
            origin=self,
            header=self.header,
            values=values,
            kinds=kinds,
            lines=np.arange(1, count + 1),
            columns=np.arange(width),
            kept=kept,
            label_column=self.index_columns > 0,
            width=width,
            widest=width,
            known_text=frozenset(labels),
            line_noun="row",
        )


def _name(label: object) -> str:
    return " ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _spelled(column: pd.Series) -> pa.StringArray:
    """A missing cell is empty."""
    if types.is_any_real_numeric_dtype(column.dtype):
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.string()).fill_null("")
    if column.dtype == object and types.infer_dtype(column) == "bytes":
        column = column.map(bytes.hex, na_action="ignore")
    strings = pa.table({"cells": column.astype("str")})["cells"].combine_chunks()
    return pc.utf8_trim_whitespace(strings.cast(pa.string()).fill_null(""))
