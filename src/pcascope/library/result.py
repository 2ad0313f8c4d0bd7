"""`analyze`, and the result that it gives."""

import html
import os
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pcascope.analysis.notices import InputError, listed
from pcascope.analysis.options import Options
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.groups import question_of
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.notices import all_notices
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.exports import files, record, summary, tables
from pcascope.exports.groups import groups_record
from pcascope.exports.methods import methods
from pcascope.exports.writing import write_all
from pcascope.library import frames, saving
from pcascope.library.inputs import Data, as_source, changed, local_analysis
from pcascope.library.projector import Projector

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Plotly would add a button that sends the figure's data to its makers.
_PRIVATE_FIGURE = {"showSendToCloud": False, "displaylogo": False}


def analyze(data: Data, /, *, progress: bool = True, **settings: object) -> "Result":
    """Analyse a DataFrame, an array or a file, with the page's code and defaults.

    The settings are the options of `pcascope analyze`, with underscores: `scale="pareto", exclude=["id"]`.
    The table is read and prepared at once, and all else is computed when it is first asked for.
    Raises InputError for a table or a setting that cannot be used.
    """
    return Result(local_analysis(data, settings, progress=progress))


def load(path: str | os.PathLike[str]) -> "Result":
    """Open a saved analysis, from `Result.save` or from the page's Export menu."""
    return Result(saving.opened(as_source(path).path))


class Result:
    """One table under one set of settings."""

    def __init__(self, analysis: LocalAnalysis) -> None:
        analysis.get(PREPARATION)  # so that bad input fails where it was given
        if analysis.options.groups:
            question_of(analysis)
        self._analysis = analysis

    @property
    def settings(self) -> Options:
        return self._analysis.options

    def changed(self, **settings: object) -> "Result":
        """The same table under other settings. What they leave alone is not computed again."""
        return Result(changed(self._analysis, settings))

    @property
    def verdict(self) -> str:
        return summary.verdict(self._analysis)

    @property
    def counts(self) -> Mapping[str, int | None]:
        """The number of components by each rule, as in the JSON."""
        return _Counts(self._analysis)

    @property
    def notices(self) -> list[str]:
        return [notice.text for notice in all_notices(self._analysis)]

    @property
    def groups(self) -> dict[str, object] | None:
        """Whether the groups differ, as in the JSON. None without a column of groups."""
        return groups_record(self._analysis)

    @property
    def methods(self) -> str:
        """A paragraph for a paper, and its references."""
        return methods(self._analysis)

    def to_dict(self) -> dict[str, Any]:
        """What `pcascope analyze --json` prints."""
        return record.record(self._analysis, self._analysis.seconds)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each observation analysed, under the index of the DataFrame."""
        return self.table("scores")

    @property
    def loadings(self) -> pd.DataFrame:
        """A row for each variable: its correlations with the components."""
        return self.table("loadings")

    @property
    def variance(self) -> pd.DataFrame:
        """A row for each component."""
        return self.table("variance")

    def table(self, name: str) -> pd.DataFrame:
        """Any exported table, by the name of its file without ".csv"."""
        analysis = self._analysis
        download = files.DOWNLOADS.get(f"{name}.csv")
        if not download or not download.table or not download.applies(analysis):
            known = [file.removesuffix(".csv") for file, it in files.applicable(analysis).items() if it.table]
            raise InputError(f"There is no table “{name}” here. There are {listed(known, len(known))}.")
        with one_blas_thread():
            exported = download.table(analysis)
        return frames.as_frame(exported, download.rows, analysis)

    def transform(self, data: Data) -> pd.DataFrame:
        """The scores of new rows, whose columns are matched by name."""
        projector, source = Projector.of(self._analysis), as_source(data, "new rows")
        table = projector.read(source)
        prepared = projector.prepare(table)
        with one_blas_thread():
            scores = tables.score_columns(self._analysis, prepared)
        labelled = tables.by_new_row(self._analysis, table, scores)
        return frames.by_observation(labelled, source, table, np.arange(len(prepared)))[list(scores)]

    def biplot(self, **view: object) -> "Figure":
        """The page's biplot. It takes the parameters of a link, such as `x=2, y=3, colour="site"`."""
        from pcascope.views import plotly_figures

        return plotly_figures.biplot(changed(self._analysis, view))

    def scree(self) -> "Figure":
        """The page's scree plot."""
        from pcascope.views import plotly_figures

        return plotly_figures.scree(self._analysis)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write every export, as `--out` does."""
        analysis = self._analysis
        sources = [analysis.source(), *analysis.attached.values()]
        inputs = [source.content for source in sources if isinstance(source.content, Path)]
        with one_blas_thread():
            write_all(analysis, Path(folder), inputs, analysis.seconds, partial(warnings.warn, stacklevel=3))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data and settings as one .pcascope file, which `load` and any PCAscope server open."""
        saving.save(self._analysis, Path(path))

    def __repr__(self) -> str:
        return summary.summary(self._analysis)

    def _repr_html_(self) -> str:
        """For notebooks. It brings its own copy of plotly.js, and so asks no other host for anything."""
        warned = [notice.text for notice in all_notices(self._analysis) if notice.level == "warning"]
        paragraphs = [f"<p><b>{html.escape(self.verdict)}</b></p>"]
        paragraphs += [f"<p>{html.escape(text)}</p>" for text in warned]
        figure = self.biplot().to_html(full_html=False, config=_PRIVATE_FIGURE, default_height="560px")
        return "".join([*paragraphs, figure])


class _Counts(Mapping[str, int | None]):
    """Some rules are slow, so each is applied only when it is looked up."""

    def __init__(self, analysis: LocalAnalysis) -> None:
        self._analysis = analysis

    def __getitem__(self, name: str) -> int | None:
        if name not in record.COUNTS:
            raise KeyError(name)
        return record.count(self._analysis, name)

    def __iter__(self) -> Iterator[str]:
        return iter(record.COUNTS)

    def __len__(self) -> int:
        return len(record.COUNTS)

    def __repr__(self) -> str:
        return repr(dict(self))
