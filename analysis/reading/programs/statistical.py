"""Prints the table of an SPSS, Stata, SAS, R, ARFF or Feather file in Arrow's format, with its types."""

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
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
    """Data frames come before matrices. Those in lists count only where there is no other."""
    objects = dict(_r_objects(data))
    members = {
        f"{name}${key}": member
        for name, found in objects.items()
        if isinstance(found, dict)
        for key, member in found.items()
    }
    for candidates in (objects, members):
        names = [name for name, found in candidates.items() if getattr(found, "ndim", 0) == 2]
        names.sort(key=lambda name: not isinstance(candidates[name], pd.DataFrame))
        if names:
            return {name: _r_table(candidates[name]) for name in names}
    return {}


def _r_objects(data: bytes) -> Iterator[tuple[str, Any]]:
    """One by one, as a workspace also holds functions and models, some of which rdata cannot convert."""
    from rdata import conversion, parser

    classes = {name: make for name, make in conversion.DEFAULT_CLASS_MAP.items() if name != "ts"}
    classes["Date"] = lambda days, _: pd.to_datetime(days, unit="D")
    classes["POSIXct"] = lambda seconds, _: pd.to_datetime(seconds, unit="s")
    workspace = data.startswith(b"RD")
    parsed = parser.parse_data(data, extension=".rda" if workspace else ".rds")
    converter = conversion.SimpleConverter(classes, default_encoding=parsed.extra.encoding or "utf-8")
    if not workspace:
        yield "data", converter.convert(parsed)
    link = parsed.object
    while workspace and link.tag:
        with suppress(Exception):
            yield converter.convert(link.tag), converter.convert(link.value[0])
        link = link.value[1]


def _r_table(found: Any) -> pd.DataFrame:
    frame: pd.DataFrame = found.to_pandas() if hasattr(found, "to_pandas") else pd.DataFrame(found)
    if pd.api.types.is_integer_dtype(frame.index):  # R numbers the rows that have no names
        frame = frame.reset_index(drop=True)
    if pd.api.types.is_integer_dtype(frame.columns):
        frame.columns = [f"V{at + 1}" for at in range(frame.shape[1])]
    return frame.rename_axis(index=None, columns=None).rename(columns=str)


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
