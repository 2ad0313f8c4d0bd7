"""The exported tables as DataFrames."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pcascope.analysis.arrays import Indices
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.table import Source, Table
from pcascope.exports.files import RowKind


def as_frame(exported: pa.Table, rows: RowKind, analysis: Analysis) -> pd.DataFrame:
    match rows:
        case "observations":
            if analysis.options.average_by:  # then no row is one of the DataFrame's
                return _by_first_column(exported)
            analysed = analysis.get(PREPARATION).prepared.rows
            return by_observation(exported, analysis.source(), analysis.get(TABLE), analysed)
        case "new rows":
            source, table = analysis.source(analysis.options.project), analysis.get(NEW_TABLE)
            return by_observation(exported, source, table, np.arange(len(table.cells)))
        case "variables":
            return _by_variable(exported, analysis.source())
    return _by_first_column(exported)


def _by_first_column(exported: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = exported.select(range(1, exported.num_columns)).to_pandas()
    frame.index = pd.Index(exported.column(0).to_pandas(), name=exported.column_names[0])
    return frame


def _by_variable(exported: pa.Table, source: Source) -> pd.DataFrame:
    """A DataFrame's columns may be named by numbers or dates, which the analysis knows as text."""
    frame = _by_first_column(exported)
    if isinstance(source.content, pd.DataFrame):
        frame = frame.rename(index={str(name): name for name in source.content.columns})
    return frame


def by_observation(exported: pa.Table, source: Source, table: Table, rows: Indices) -> pd.DataFrame:
    """Where the observations are rows of a DataFrame, they keep its index, and its metadata their types."""
    reading, given = table.guesses.reading, source.content
    reshaped = reading.observations == "columns" or reading.layout == "long"
    if not isinstance(given, pd.DataFrame) or reshaped or table.origins is None:
        return _by_first_column(exported)
    positions = table.origins[rows] - 1
    frame: pd.DataFrame = exported.to_pandas().set_axis(given.index[positions])
    own = {str(name): at for at, name in enumerate(given.columns)}
    if frame.columns[0] not in own:  # the index again, or the rows' numbers
        frame = frame.iloc[:, 1:]
    for name in frame.columns.intersection(list(table.levels)).intersection(list(own)):
        # A result of this name has taken its place, and the user's column has a suffix.
        column = f"{name} (file)" if f"{name} (file)" in frame else name
        frame[column] = given.iloc[positions, own[name]].array
    return frame
