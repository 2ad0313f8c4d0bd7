"""Prints the table of an SPSS, Stata, SAS, R, ARFF or Feather file in Arrow's format, with its types."""

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

_READSTAT = {
    "SPSS": "sav",
    "portable SPSS": "por",
    "Stata": "dta",
    "SAS": "sas7bdat",
    "SAS transport": "xport",
}
_FEWEST_ITEMS = 3  # that share their value labels, as the items of a questionnaire do
_FEWEST_STEPS = 4  # of a single ordinal variable that is analysed as numbers


def _from_readstat(kind: str, data: bytes) -> tuple[pd.DataFrame, dict[str, str]]:
    """Declared missing values arrive as missing. Labelled codes are categories, unless they are a scale."""
    import pyreadstat

    frame, about = getattr(pyreadstat, f"read_{_READSTAT[kind]}")(io.BytesIO(data))
    labelled = {name: labels for name, labels in about.variable_value_labels.items() if name in frame}
    uses = Counter(tuple(labels.items()) for labels in labelled.values())
    for name, labels in labelled.items():
        codes = set(frame[name].dropna())
        ordinal = about.variable_measure.get(name) == "ordinal" and len(codes) >= _FEWEST_STEPS
        if codes <= labels.keys() and uses[tuple(labels.items())] < _FEWEST_ITEMS and not ordinal:
            frame[name] = frame[name].map(labels).astype("category")
    return frame, {name: text for name, text in about.column_names_to_labels.items() if text and text != name}


def _from_arff(data: bytes) -> pd.DataFrame:
    """SciPy's reader takes neither strings, nor accents, nor sparse rows."""
    head, body = re.split(r"(?im)^\s*@data\b", data.decode(errors="replace"), maxsplit=1)
    declared = re.findall(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S.*)""", head)
    lines = [line.strip() for line in body.splitlines() if line.strip() and line.strip()[0] != "%"]
    # What a sparse row leaves out is zero, or the first level.
    absent = [_arff_cells(kind[1:].partition("}")[0])[0] if kind[0] == "{" else "0" for _, kind in declared]
    rows = []
    for line in lines:
        rows.append(absent.copy() if line[0] == "{" else _arff_cells(line.rstrip(",")))
        for place, cell in re.findall(r"(\d+)\s+('[^']*'|[^,}]+)", line) if line[0] == "{" else ():
            rows[-1][int(place)] = cell.strip("' ")
    frame = pd.DataFrame(rows, columns=[name.strip("'\"") for name, _ in declared]).replace("?", None)
    numeric = [re.match(r"(?i)numeric|real|integer", kind) for _, kind in declared]
    return frame.astype(
        {name: float if number else "category" for name, number in zip(frame, numeric, strict=True)}
    )


def _arff_cells(line: str) -> list[str]:
    quote, separator = "'" if "'" in line else '"', "," if "," in line else " "
    spaced = line.replace("\t", " ")
    cells = csv.reader([spaced], delimiter=separator, quotechar=quote, escapechar="\\", skipinitialspace=True)
    return [cell.strip() for cell in next(cells)]


def _from_r(data: bytes) -> dict[str, pd.DataFrame]:
    import rdata

    workspace = data.startswith(b"RD")
    parsed = rdata.parser.parse_data(data, extension=".rda" if workspace else ".rds")
    found = rdata.conversion.convert(parsed, default_encoding="utf-8")
    return dict(_r_tables(found if workspace else {"data": found}, ""))


def _r_tables(objects: dict[str, Any], within: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Data frames and matrices, also those in lists."""
    for name, found in objects.items():
        if isinstance(found, dict) and not within:
            yield from _r_tables(found, f"{name}$")
        elif getattr(found, "ndim", 0) == 2:
            frame = found.to_pandas() if hasattr(found, "to_pandas") else pd.DataFrame(found)
            if pd.api.types.is_integer_dtype(frame.index):  # R numbers the rows that have no names
                frame = frame.reset_index(drop=True)
            if pd.api.types.is_integer_dtype(frame.columns):
                frame.columns = [f"V{at + 1}" for at in range(frame.shape[1])]
            yield f"{within}{name}", frame.rename_axis(index=None, columns=None).rename(columns=str)


def convert(
    data: bytes, kind: str, wanted: str | None, max_cells: int, max_bytes: int
) -> tuple[dict[str, object], pa.Table | None]:
    answer: dict[str, object] = {}
    if kind == "Feather":
        from pyarrow import feather

        table = feather.read_table(pa.BufferReader(data))
    elif kind == "R":
        frames = _from_r(data)
        largest = max((frame.size for frame in frames.values()), default=0)
        name = wanted or next((name for name, frame in frames.items() if frame.size >= largest / 5), None)
        answer = {"sheets": list(frames), "sheet": name}
        if name not in frames:
            return answer | {"problem": "sheet"}, None
        table = pa.Table.from_pandas(frames[name])
    else:
        frame, answer["descriptions"] = (
            (_from_arff(data), {}) if kind == "ARFF" else _from_readstat(kind, data)
        )
        table = pa.Table.from_pandas(frame)
    if table.num_rows * table.num_columns > max_cells or table.nbytes > max_bytes:
        return {"problem": "size" if table.nbytes > max_bytes else "cells"}, None
    return answer, table


if __name__ == "__main__":
    request = json.loads(sys.stdin.buffer.readline())
    answer, table = convert(sys.stdin.buffer.read(), **request)
    sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
    if table is not None:
        with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
            stream.write_table(table)
