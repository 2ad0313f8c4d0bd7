"""Archives, workbooks and Parquet files are turned into delimited text, so that one reader serves all."""

import errno
import gzip
import json
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Remedy, listed
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reading.refusals import check_width, too_large, too_many_cells

Waiting = Callable[[], None]

_GZIP, _ZIP, _XLS, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Unpacked:
    path: Path
    converted: bool = False  # written here, as UTF-8 with commas and decimal points
    compression: str | None = None  # as pandas names it
    alone: bool = True  # the archive holds nothing else
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


class SheetError(InputError):
    """A workbook opened, but the sheet cannot be read."""

    sheets: tuple[str, ...] = ()


@contextmanager
def unpacked(
    path: Path, sheet: str | None, limits: Limits, progress: Progress = unwatched
) -> Iterator[Unpacked]:
    if path.stat().st_size > limits.max_upload_mb * _MEGABYTE:
        raise too_large(limits, "The file is")
    waiting = partial(progress, 0)  # unpacking can be cancelled, but the parsing is what is measured
    with TemporaryDirectory(prefix="pcascope-") as scratch:
        try:
            file = _out_of_archive(path, Path(scratch, "unpacked"), limits, waiting)
            start = _start(file.path)
            if start.startswith(_PARQUET):
                file = _from_parquet(file.path, Path(scratch, "converted"), limits, waiting)
            elif start.startswith((_ZIP, _XLS)):
                file = _from_workbook(file.path, Path(scratch, "converted"), sheet, limits, waiting)
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError) as error:
            if getattr(error, "errno", None) not in (None, errno.EINVAL):  # a fault of the disk, not the file
                raise
            raise InputError("The archive or workbook is damaged or incomplete. Save it again.") from error
        except RuntimeError as error:  # how zipfile reports a password or a rare compression method
            raise InputError(
                "The archive has a password or an unusual compression. Unpack it first."
            ) from error
        yield file


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _out_of_archive(path: Path, out: Path, limits: Limits, waiting: Waiting) -> Unpacked:
    start = _start(path)
    if start.startswith(_GZIP):
        with gzip.open(path) as packed:
            _copy(packed, out, limits, waiting)
        return Unpacked(out, compression="gzip")
    if not start.startswith(_ZIP):
        return Unpacked(path)
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if _WORKBOOK_PARTS.intersection(names):
            return Unpacked(path)
        # macOS adds hidden companions to every archive.
        files = [name for name in names if name[-1:] != "/" and not PurePosixPath(name).name.startswith(".")]
        if len(files) != 1:
            held = f"{len(files):,} files ({listed(files)})" if files else "no file"
            raise InputError(f"The archive holds {held}. It must hold exactly one table.")
        if archive.getinfo(files[0]).file_size > limits.max_upload_mb * _MEGABYTE:
            raise too_large(limits)
        with archive.open(files[0]) as member:
            _copy(member, out, limits, waiting)
    return Unpacked(out, compression="zip", alone=len(names) == 1)


def _copy(packed: IO[bytes] | gzip.GzipFile, out: Path, limits: Limits, waiting: Waiting) -> None:
    """The size is counted first, so that a bomb never reaches the disk."""
    size = 0
    while piece := packed.read(_MEGABYTE):
        waiting()
        size += len(piece)
        if size > limits.max_upload_mb * _MEGABYTE:
            raise too_large(limits)
    packed.seek(0)
    with out.open("wb") as file:
        while piece := packed.read(_MEGABYTE):
            waiting()
            file.write(piece)


def _from_workbook(path: Path, out: Path, sheet: str | None, limits: Limits, waiting: Waiting) -> Unpacked:
    max_bytes = limits.max_upload_mb * _MEGABYTE
    if _start(path).startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise too_large(limits)
    request = {
        "path": str(path),
        "out": str(out),
        "wanted": sheet,
        "max_cells": limits.max_cells,
        "max_bytes": max_bytes,
    }
    answer = _converted(request, waiting)
    sheets = tuple(answer.get("sheets", ()))
    if "problem" not in answer:
        return Unpacked(out, converted=True, sheets=sheets, sheet=str(answer["sheet"]))
    messages = {
        "password": "The workbook is protected by a password. Save a copy without one.",
        "damaged": "The file is damaged, or is not an Excel or OpenDocument workbook.",
        "sheet": f"The workbook has no sheet named “{sheet}”." if sheet else "The workbook has no sheet.",
        "cells": str(too_many_cells(limits, "The sheet")),
        "size": str(too_large(limits)),
        "memory": "The workbook spans more cells than PCASCOPE_MAX_CELLS and PCASCOPE_MAX_UPLOAD_MB allow. "
        "Delete stray cells far from the table, or save it as CSV.",
    }
    error = SheetError(messages[str(answer["problem"])], *sheet_remedies(sheets, sheet))
    error.sheets = sheets
    raise error


def _converted(request: Mapping[str, object], waiting: Waiting) -> dict[str, Any]:
    """The answer of the process that reads the workbook, which does not outlive a cancelled reading."""
    program = [sys.executable, "-P", str(Path(__file__).with_name("workbook.py"))]
    with Popen(program, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        unsent: bytes | None = json.dumps(request).encode()
        try:
            while True:
                with suppress(TimeoutExpired):
                    printed, errors = process.communicate(unsent, timeout=0.3)
                    break
                unsent = None
                waiting()
        finally:
            process.kill()
    if not process.returncode:
        return dict(json.loads(printed))
    return {"problem": "memory" if b"memory" in errors.lower() or process.returncode < 0 else "damaged"}


def sheet_remedies(sheets: tuple[str, ...], current: str | None) -> list[Remedy]:
    return [Remedy(f"Read “{name}”", {"sheet": name}) for name in sheets if name != current][:4]


def _from_parquet(path: Path, out: Path, limits: Limits, waiting: Waiting) -> Unpacked:
    from pyarrow import csv, parquet

    room = limits.max_upload_mb * _MEGABYTE
    try:
        about = parquet.read_metadata(path)
        check_width(about.num_columns, limits)
        if about.num_rows * about.num_columns > limits.max_cells:
            raise too_many_cells(limits)
        if sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)) > room:
            raise too_large(limits)
        # Text stays dictionary-encoded until its full size is known.
        file = parquet.ParquetFile(path, read_dictionary=about.schema.names)
        if nested := [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]:
            raise InputError(f"The Parquet file has lists or records in {listed(nested)}, not single values.")
        with csv.CSVWriter(str(out), file.schema_arrow) as writer:
            for batch in file.iter_batches(max(256, 1_000_000 // max(about.num_columns, 1))):
                waiting()
                room -= sum(map(_text_size, batch.columns))
                if room < 0:
                    raise too_large(limits)
                writer.write_batch(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            "The Parquet file is damaged, or holds values that are not numbers or text."
        ) from error
    return Unpacked(out, converted=True)


def _text_size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
