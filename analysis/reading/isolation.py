"""Parsers of binary formats run in a process of their own.

A file of a few kilobytes can make one ask for terabytes, or crash. A program gets a line of JSON and the file
on its standard input, and prints a line of JSON and then its data.
"""

import json
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import psutil

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.reading.containers import MEGABYTE, Waiting
from pcascope.analysis.reading.refusals import too_large, too_many_cells

_WATCH_SECONDS = 0.05
_LEAST_MEMORY_MB = 500


class SheetError(InputError):
    """A file opened, but the sheet cannot be read."""

    sheets: tuple[str, ...] = ()


def sheet_remedies(sheets: tuple[str, ...], current: str | None) -> list[Remedy]:
    return [Remedy(f"Read “{name}”", {"sheet": name}) for name in sheets if name != current][:4]


def parsed(
    program: str, kind: str, data: bytes, sheet: str | None, limits: Limits, waiting: Waiting
) -> tuple[dict[str, Any], memoryview]:
    """What one of the programs beside this module makes of a file."""
    request = {"kind": kind, "wanted": sheet, "max_cells": limits.max_cells}
    request["max_bytes"] = limits.max_upload_mb * MEGABYTE
    answer, payload = _run(program, request, data, limits, waiting)
    if "problem" not in answer:
        return answer, payload
    what = (
        "an Excel or OpenDocument workbook"
        if kind == "workbook"
        else f"a kind of {kind} file that can be read"
    )
    again = "Save its table alone with saveRDS, or as CSV" if kind == "R" else "Save it again, or as CSV"
    messages = {
        "password": "The workbook is protected by a password. Save a copy without one.",
        "damaged": f"The file is damaged, or is not {what}. {again}.",
        "sheet": f"The file has no sheet named “{sheet}”." if sheet else "The file holds no table.",
        "cells": str(too_many_cells(limits)),
        "size": str(too_large(limits)),
        "memory": "The file spans more cells than PCASCOPE_MAX_CELLS and PCASCOPE_MAX_UPLOAD_MB allow. "
        "Delete stray cells far from the table, or save it as CSV.",
    }
    sheets = tuple(answer.get("sheets", ()))
    error = SheetError(messages[answer["problem"]], *sheet_remedies(sheets, sheet))
    error.sheets = sheets
    raise error


def _run(
    program: str, request: Mapping[str, object], data: bytes, limits: Limits, waiting: Waiting
) -> tuple[dict[str, Any], memoryview]:
    """The process is ended once the reading is cancelled, or it takes too much memory."""
    most_memory = max(1.5 * limits.max_upload_mb, _LEAST_MEMORY_MB) * MEGABYTE
    command = [sys.executable, "-P", str(Path(__file__).with_name("programs") / program)]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process, ThreadPoolExecutor(1) as thread:
        watched = psutil.Process(process.pid)
        output = thread.submit(process.communicate, json.dumps(request).encode() + b"\n" + data)
        try:
            while not wait([output], _WATCH_SECONDS).done:
                waiting()
                with suppress(psutil.Error):  # it has just ended
                    if sum(each.memory_info().rss for each in _family(watched)) > most_memory:
                        return {"problem": "memory"}, memoryview(b"")
        finally:
            with suppress(psutil.Error):
                for each in _family(watched):
                    each.kill()
    printed, errors = output.result()
    if process.returncode:
        return {"problem": "memory" if b"memory" in errors.lower() else "damaged"}, memoryview(b"")
    end = printed.index(b"\n")
    return json.loads(printed[:end]), memoryview(printed)[end + 1 :]


def _family(process: psutil.Process) -> list[psutil.Process]:
    """On Windows, the interpreter of a virtual environment is a launcher that starts the real one."""
    return [*process.children(), process]
