"""The files that --out writes."""

import time
from collections.abc import Sequence
from pathlib import Path

from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports.files import applicable


def write_all(analysis: Analysis, folder: Path, inputs: Sequence[Path], seconds: dict[str, float]) -> None:
    """A file that the table does not allow, such as predictions, is refused after the others are written."""
    downloads = applicable(analysis)
    for name in downloads:
        refuse_to_overwrite(folder / name, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    start, computed = time.perf_counter(), sum(seconds.values())
    refusals = []
    for name, download in downloads.items():
        try:
            content = download.content(analysis)
        except InputError as error:
            refusals.append(f"{name} was not written: {error}")
            continue
        with (folder / name).open("wb") as file:
            file.writelines(content)
    seconds["export"] = time.perf_counter() - start - (sum(seconds.values()) - computed)
    if refusals:
        raise InputError(refusals[0])


def refuse_to_overwrite(path: Path, inputs: Sequence[Path]) -> None:
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"Writing {path} would overwrite an input. Choose another place for it.")
