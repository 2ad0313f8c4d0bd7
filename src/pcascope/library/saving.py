"""A result as a .pcascope file, the same that the page saves and opens."""

import shutil
import tempfile
import weakref
from pathlib import Path

import pandas as pd

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.table import Source
from pcascope.exports.progress_bar import progress_bar
from pcascope.exports.writing import refuse_to_overwrite
from pcascope.service.archive import DATA, Member, is_saved, read_saved, write_saved
from pcascope.service.settings import checked_settings


def save(analysis: LocalAnalysis, path: Path) -> None:
    options = analysis.options
    guesses = {DATA: analysis.get(TABLE).guesses}
    if options.project:
        guesses[options.project] = analysis.get(NEW_TABLE).guesses
    references = filter(None, (getattr(options, name) for name in FILE_OPTIONS))
    sources = {DATA: analysis.source()} | {reference: analysis.source(reference) for reference in references}
    with tempfile.TemporaryDirectory(prefix="pcascope-") as scratch:
        members = {
            key: Member(_as_file(source, Path(scratch, key)), guesses.get(key))
            for key, source in sources.items()
        }
        refuse_to_overwrite(path, [member.source.path for member in members.values()])
        with path.open("wb") as file:
            file.writelines(write_saved(options, members))


def opened(path: Path) -> LocalAnalysis:
    if not is_saved(path):
        raise InputError(f"“{path.name}” is not a saved analysis. To analyse a table, use pcascope.analyze.")
    limits, folder = checked_settings().limits, Path(tempfile.mkdtemp(prefix="pcascope-"))
    try:
        options, members = read_saved(path, folder, limits)
    except BaseException:
        shutil.rmtree(folder)
        raise
    table = members.pop(DATA)
    # Every analysis that can still read the unpacked files holds this source.
    weakref.finalize(table.source, shutil.rmtree, folder, ignore_errors=True)
    attached = {reference: member.source for reference, member in members.items()}
    guesses = {None: table.guesses} | {reference: member.guesses for reference, member in members.items()}
    return LocalAnalysis(table.source, options, limits, attached, guesses, progress_bar)


def _as_file(source: Source, path: Path) -> Source:
    """Parquet keeps the index and the types of a table in memory."""
    if isinstance(source.content, Path):
        return source
    frame = source.content
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(frame, columns=[f"Column {number + 1}" for number in range(frame.shape[1])])
    # Parquet wants one type a column, and a distinct text for each name.
    if not isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis(list(distinct_names([str(name) for name in frame.columns])), axis="columns")
    frame = frame.infer_objects()
    mixed = [name for name, kind in frame.dtypes.items() if kind == "object"]
    frame.astype(dict.fromkeys(mixed, "string")).to_parquet(path)
    return Source(path, f"{source.name}.parquet")
