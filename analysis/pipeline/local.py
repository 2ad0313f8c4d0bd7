"""An analysis of a file on this machine, computed on the spot and kept in memory."""

import copy
import time
from pathlib import Path
from typing import Self, TypeVar, cast

from pcascope.analysis.allocator import trim
from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.stage import FINGERPRINT, Analysis, Stage
from pcascope.analysis.progress import unwatched
from pcascope.analysis.table import Source

T = TypeVar("T")


class LocalAnalysis(Analysis):
    def __init__(self, path: Path, options: Options, limits: Limits) -> None:
        self.name = path.name
        self.options = options
        self.limits = limits
        self.seconds: dict[str, float] = {}  # per stage, without the stages that it builds on
        self._path = path
        self._results: dict[str, object] = {}

    def get(self, stage: Stage[T]) -> T:
        key = self.key(stage)
        if key not in self._results:
            start, counted = time.perf_counter(), sum(self.seconds.values())
            with one_blas_thread():
                self._results[key] = stage.compute(self, unwatched)
            trim()
            own = time.perf_counter() - start - (sum(self.seconds.values()) - counted)
            name = stage.name.removesuffix(FINGERPRINT)
            self.seconds[name] = self.seconds.get(name, 0) + own
        return cast(T, self._results[key])

    def source(self, reference: str | None = None) -> Source:
        path = Path(reference) if reference else self._path
        return Source(path, path.name)

    def under(self, options: Options) -> Self:
        other = copy.copy(self)
        other.options = options
        return other
