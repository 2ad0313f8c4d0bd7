"""What a Python user passes, as the sources and options of an analysis."""

import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_origin

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.options.checking import checked_options
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.pipeline.local import LocalAnalysis, no_watcher
from pcascope.analysis.table import Source
from pcascope.exports.progress_bar import progress_bar
from pcascope.service.settings import checked_settings

Data = pd.DataFrame | ArrayLike | str | os.PathLike[str]


def local_analysis(data: Data, settings: Mapping[str, object], *, progress: bool) -> LocalAnalysis:
    watcher = progress_bar if progress else no_watcher
    return changed(
        LocalAnalysis(as_source(data), Options(), checked_settings().limits, watcher=watcher), settings
    )


def changed(analysis: LocalAnalysis, settings: Mapping[str, Any]) -> LocalAnalysis:
    values, attached = dict(analysis.options), dict(analysis.attached)
    for name, value in settings.items():
        if name in FILE_OPTIONS and value is not None:
            reference = secrets.token_hex(12)  # new each time, since results are kept by it
            values[name], attached[reference] = reference, as_source(value, name)
        else:
            values[name] = _as_option(name, value)
    options = checked_options(values, analysis.limits)
    # What was guessed about a saved file holds only while it is read as it was.
    guesses = {} if settings.keys() & ReadOptions.model_fields else analysis.saved_guesses
    return replace(analysis, options=options, attached=attached, saved_guesses=guesses)


def as_source(data: Data, name: str = "data") -> Source:
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser().absolute()  # results come later, perhaps in another folder
        if not path.is_file():
            raise InputError(f"There is no file “{data}”.")
        return Source(path, path.name)
    if isinstance(data, pd.DataFrame):
        return Source(data.copy(deep=False), name)  # pandas copies on write, so later edits do not reach it
    try:
        array = np.array(data)
    except ValueError as error:
        raise InputError("The rows of the table differ in length.") from error
    if array.ndim != 2:
        raise InputError(
            f"A table is a DataFrame, an array of two dimensions or a path, not this {type(data).__name__}."
        )
    return Source(array, name)


def _as_option(name: str, value: object) -> object:
    """A list of one needs no brackets, and a column may be named by a number, as in a DataFrame."""
    field = Options.model_fields.get(name)
    if field is None or value is None or isinstance(value, Mapping):
        return value
    if get_origin(field.annotation) is tuple:
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return [str(item) for item in items]
    return str(value) if field.annotation == str | None else value
