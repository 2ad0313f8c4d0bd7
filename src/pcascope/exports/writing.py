"""The files that --out writes."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports.files import DOWNLOADS, applicable
from pcascope.exports.ledger import LEDGER, as_written, note_written


def write_all(
    analysis: Analysis,
    folder: Path,
    inputs: Sequence[Path],
    seconds: dict[str, float],
    warn: Callable[[str], None],
) -> None:
    """A file that the table does not allow, such as predictions, is refused after the others are written."""
    downloads = applicable(analysis)
    for name in (*downloads, LEDGER):
        refuse_to_overwrite(folder / name, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    start, computed = time.perf_counter(), sum(seconds.values())
    # All of them and first, so that not even a run that is interrupted leaves two analyses mixed.
    for earlier in as_written(folder, DOWNLOADS):
        if not _is_among(earlier, inputs):
            earlier.unlink()
    written, refusals = [], []
    try:
        for name, download in downloads.items():
            try:
                content = download.content(analysis)
            except InputError as error:
                refusals.append(f"{name} was not written: {error}")
                continue
            with (folder / name).open("wb") as file:
                written.append(name)
                file.writelines(content)
    finally:
        note_written(folder, written)
    seconds["export"] = time.perf_counter() - start - (sum(seconds.values()) - computed)
    for other in (folder / name for name in DOWNLOADS if name not in written):
        if other.exists() and not _is_among(other, inputs):
            warn(f"{other} is no result of this analysis. It was left in place, since it may be your own.")
    if refusals:
        raise InputError(refusals[0])


def refuse_to_overwrite(path: Path, inputs: Sequence[Path]) -> None:
    if _is_among(path, inputs):
        raise InputError(f"Writing {path} would overwrite an input. Choose another place for it.")


def _is_among(path: Path, inputs: Sequence[Path]) -> bool:
    return path.exists() and any(given.exists() and path.samefile(given) for given in inputs)
