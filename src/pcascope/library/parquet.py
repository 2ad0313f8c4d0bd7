"""A table in memory as a file of a saved analysis, and back. Parquet keeps its index and its types."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pandas.api import types
from pyarrow import parquet

from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.table import Source

_WAS_A_FRAME = b"pcascope.frame"  # a key in the file's metadata


def as_file(source: Source, path: Path) -> Source:
    if isinstance(source.content, Path):
        return source
    frame, marks = source.content, {_WAS_A_FRAME: b""}
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(frame, columns=[f"Column {number + 1}" for number in range(frame.shape[1])])
        marks = {}
    table = pa.Table.from_pandas(_storable(frame))
    parquet.write_table(table.replace_schema_metadata(table.schema.metadata | marks), path)
    return Source(path, f"{source.name}.parquet")


def as_it_was(source: Source) -> Source:
    """The DataFrame that a file was written from. Any other file stays as it is."""
    try:
        marks = parquet.read_schema(source.path).metadata or {}
    except (pa.ArrowException, OSError):  # another format
        return source
    if _WAS_A_FRAME not in marks:
        return source
    with parquet.ParquetFile(source.path) as file:
        return Source(file.read().to_pandas(), source.name.removesuffix(".parquet"))


def _storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Parquet wants distinct names of one type, and one type in each column and each level of the index."""
    names, index = frame.columns, frame.index
    typed = types.is_any_real_numeric_dtype(names) or isinstance(names, pd.DatetimeIndex)
    if not (isinstance(names, pd.MultiIndex) or (typed and names.is_unique)):
        frame = frame.set_axis(list(distinct_names([str(name) for name in names])), axis="columns")
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    levels = [level.astype(str) if "mixed" in level.inferred_type else level for level in levels]
    frame = frame.set_axis(
        pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
    ).infer_objects()
    mixed = [name for name, kind in frame.dtypes.items() if kind == "object"]
    return frame.astype(dict.fromkeys(mixed, "string"))
