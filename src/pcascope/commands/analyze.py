"""Analyse files one after the other, each whatever became of the one before."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas  # noqa: F401  (or Arrow would load it in the time that is reported for reading)

from pcascope.analysis.allocator import return_freed_memory
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.groups import question_of
from pcascope.analysis.pipeline.local import LocalAnalysis, no_watcher
from pcascope.analysis.pipeline.optional import Quick
from pcascope.analysis.pipeline.reading import NEW_TABLE
from pcascope.exports.progress_bar import progress_bar
from pcascope.exports.record import record
from pcascope.exports.summary import printable, summary


def analyze_files(
    files: Sequence[Path], options: Options, limits: Limits, *, as_json: bool, out: Path | None, quick: bool
) -> bool:
    """Whether every file could be analysed, and all its results written."""
    return_freed_memory()
    one_blas_thread()
    attached = [Path(getattr(options, name)) for name in FILE_OPTIONS if getattr(options, name)]
    if quick and options.rotation != "none":
        _warn("--quick leaves out --rotation, with its flips, names and index.")
    succeeded = True
    for path, folder in zip(files, _folders(files), strict=True):
        local = LocalAnalysis(
            path, options, limits, watcher=progress_bar if sys.stderr.isatty() else no_watcher
        )
        analysis = Quick(local) if quick else local
        try:
            analysis.get(FIT)
            if options.project:
                analysis.get(NEW_TABLE)
            if options.groups:
                question_of(local)  # or a mistyped name would only leave the comparison out
            if out:
                from pcascope.exports.writing import write_all

                write_all(analysis, out / folder, [*files, *attached], local.seconds, _warn)
            text = (
                json.dumps(record(analysis, local.seconds), allow_nan=False) if as_json else summary(analysis)
            )
            print(text, flush=True)
        except BrokenPipeError:
            raise
        except (InputError, OSError, MemoryError) as error:
            print(printable(f"{path}: {_cause(error, path)}"), file=sys.stderr)
            succeeded = False
    return succeeded


def _warn(text: str) -> None:
    print(printable(f"pcascope: {text}"), file=sys.stderr)


def _folders(files: Sequence[Path]) -> list[str]:
    """Below --out. Some file systems ignore case."""
    if len(files) == 1:
        return [""]
    folders: dict[str, str] = {}
    for path in files:
        name = stem = path.stem.strip(".") or "table"
        number = 1
        while name.casefold() in folders:
            number += 1
            name = f"{stem}-{number}"
        folders[name.casefold()] = name
    return list(folders.values())


def _cause(error: Exception, path: Path) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory to analyse it."
    if isinstance(error, OSError) and error.strerror:
        elsewhere = error.filename and Path(error.filename) != path
        return f"{error.strerror}: {error.filename}." if elsewhere else f"{error.strerror}."
    return str(error)
