"""A panel's view of an analysis. It notes what the panel reads, so that the page knows when to ask again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar, cast

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.counting import count_kept, usable, with_number_kept
from pcascope.analysis.pipeline.stage import Analysis, Pending, Stage
from pcascope.analysis.table import Source
from pcascope.components.figures.styling import styled_slots
from pcascope.components.live import Live, Lookup
from pcascope.components.slots import Control

T = TypeVar("T")

# A panel yields what goes into elements of the page, by their ids. If it is interrupted by a pending or
# failed stage, what it has yielded so far is still shown.
Slots = Iterator[Mapping[str, object]]
Panel = Callable[["TrackedAnalysis"], Slots]

PANELS: dict[str, Panel] = {}


def panel(fill: Panel) -> Panel:
    """Register the function that fills the page's panel of the same name."""

    def styled(analysis: "TrackedAnalysis") -> Slots:
        for slots in fill(analysis):
            yield styled_slots(slots, analysis.options)

    PANELS[fill.__name__] = styled
    return fill


@dataclass
class Trace:
    depends: set[str] = field(default_factory=set)
    kept: Lookup | None = None  # the number of components kept, at each position of its threshold
    pending: Pending | None = None  # a job whose result the panel did without


@dataclass
class _NotedOptions:
    options: Options
    depends: set[str]

    def __getattr__(self, name: str) -> Any:
        if name in Options.model_fields:
            self.depends.add(name)
        return getattr(self.options, name)


@dataclass
class TrackedAnalysis(Analysis):
    untracked: Analysis
    trace: Trace = field(default_factory=Trace)

    def __post_init__(self) -> None:
        self.name, self.limits = self.untracked.name, self.untracked.limits
        self.options = cast(Options, _NotedOptions(self.untracked.options, self.trace.depends))
        self.live = Live(self.untracked.options)  # thresholds read through this need no new request

    def get(self, stage: Stage[T]) -> T:
        self.trace.depends |= stage.depends - {"keep"}
        return self.untracked.get(stage)

    def source(self, reference: str | None = None) -> Source:
        return self.untracked.source(reference)

    def under(self, options: Options) -> Self:
        return replace(self, untracked=self.untracked.under(options))

    def so_far(self, stage: Stage[T]) -> T | None:
        """The result, a part of it or nothing. The panel is asked again until it is whole."""
        try:
            return self.get(stage)
        except Pending as pending:
            self.trace.pending = self.trace.pending or pending
            return cast(T | None, pending.partial)

    def number_kept(self) -> int:
        count = count_kept(self)
        self.trace.kept = self.live.by(count.follows, count.at, lambda number: usable(number, self))
        return cast(int, self.trace.kept.current)

    def with_number_kept(self, count: int | None = None) -> Self:
        """For the stages that depend on the number of components kept."""
        return replace(self, untracked=with_number_kept(self.untracked, count or self.number_kept()))

    def controls(self, *names: str) -> dict[str, Control]:
        return {name: Control(getattr(self.options, name)) for name in names}
