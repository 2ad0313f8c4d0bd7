"""An analysis on this machine, computed on the spot and kept in memory."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar, cast

from pcascope.analysis.allocator import trim
from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.stage import FINGERPRINT, Analysis, Stage
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Guesses, Source, Table

T = TypeVar("T")
# Given what a stage is doing, follows it for as long as it runs.
Watcher = Callable[[str], AbstractContextManager[Progress]]


def no_watcher(doing: str) -> AbstractContextManager[Progress]:
    return nullcontext(unwatched)


@dataclass
class LocalAnalysis(Analysis):
    table: Source | Path
    options: Options
    limits: Limits
    # What the file options refer to, where that is not a path.
    attached: Mapping[str, Source] = field(default_factory=dict)
    # Those of a saved analysis, by the reference of the file; None is the table itself.
    saved_guesses: Mapping[str | None, Guesses | None] = field(default_factory=dict)
    watcher: Watcher = no_watcher
    seconds: dict[str, float] = field(default_factory=dict)  # per stage, without those that it builds on
    _results: dict[str, object] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self.name = self.table.name

    def get(self, stage: Stage[T]) -> T:
        key = self.key(stage)
        if key not in self._results:
            start, counted = time.perf_counter(), sum(self.seconds.values())
            with one_blas_thread(), self.watcher(stage.doing) as progress:
                self._results[key] = stage.compute(self, progress)
            trim()
            own = time.perf_counter() - start - (sum(self.seconds.values()) - counted)
            name = stage.name.removesuffix(FINGERPRINT)
            self.seconds[name] = self.seconds.get(name, 0) + own
        return cast(T, self._results[key])

    def source(self, reference: str | None = None) -> Source:
        found = self.attached.get(reference, Path(reference)) if reference else self.table
        return Source(found, found.name) if isinstance(found, Path) else found

    def under(self, options: Options) -> Self:
        return replace(self, options=options)

    def remembered(self, read: Callable[[Guesses | None], Table], reference: str | None = None) -> Table:
        return read(self.saved_guesses.get(reference))
