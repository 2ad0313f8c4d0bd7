"""A result as a .pcascope file, the same that the page saves and opens."""

import shutil
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.exports.progress_bar import progress_bar
from pcascope.exports.writing import refuse_to_overwrite
from pcascope.library.parquet import as_file, as_it_was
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
            key: Member(as_file(source, Path(scratch, key)), guesses.get(key))
            for key, source in sources.items()
        }
        refuse_to_overwrite(path, [member.source.path for member in members.values()])
        with path.open("wb") as file:
            file.writelines(write_saved(options, members))


def opened(path: Path) -> LocalAnalysis:
    if not is_saved(path):
        raise InputError(f"“{path.name}” is not a saved analysis. To analyse a table, use pcascope.analyze.")
    folder = Path(tempfile.mkdtemp(prefix="pcascope-"))
    try:
        analysis = _with_frames(_unpacked(path, folder))
    except BaseException:
        shutil.rmtree(folder)
        raise
    # Every analysis that can still read the unpacked files holds this source.
    weakref.finalize(analysis.table, shutil.rmtree, folder, ignore_errors=True)
    return analysis


def _unpacked(path: Path, folder: Path) -> LocalAnalysis:
    limits = checked_settings().limits
    options, members = read_saved(path, folder, limits)
    table = members.pop(DATA)
    attached = {reference: member.source for reference, member in members.items()}
    guesses = {None: table.guesses} | {reference: member.guesses for reference, member in members.items()}
    return LocalAnalysis(table.source, options, limits, attached, guesses, progress_bar)


def _with_frames(analysis: LocalAnalysis) -> LocalAnalysis:
    """What was a DataFrame is one again, so that the results have its index, its names and its types.

    Each is first read as a file, which refuses one that is damaged or beyond the limits.
    """
    attached, project = dict(analysis.attached), analysis.options.project
    analysis.get(TABLE)
    if project:
        analysis.get(NEW_TABLE)
        attached[project] = as_it_was(analysis.source(project))
    return replace(analysis, table=as_it_was(analysis.source()), attached=attached)
