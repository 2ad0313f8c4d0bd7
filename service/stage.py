"""A stage is a typed step from options to a frozen result; an analysis hands out the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from analysis.limits import Limits
from analysis.options import Options
from analysis.progress import Progress
from analysis.table import Guesses, Source, Table

T = TypeVar("T")
Round = TypeVar("Round")
# Yields the outcomes of the rounds with these numbers, in their order. Each depends on its number alone.
Draw = Callable[[Sequence[int], Progress], Iterable[Round]]


@dataclass(frozen=True)
class Stage(Generic[T]):
    name: str
    doing: str  # shown while it runs: "Reading the table"
    depends: frozenset[str]  # every option that the result depends on, through other stages too
    compute: Callable[["Analysis", Progress], T]


class Pending(Exception):  # noqa: N818 - a state, not an error
    """The page asked for a result that a job has yet to deliver."""

    def __init__(
        self, stage: Stage[T], fraction: float | None, partial: T | None = None, doing: str | None = None
    ) -> None:
        super().__init__(stage.name)
        self.stage = stage.name
        self.fraction = fraction  # None while the job cannot tell
        self.partial = partial  # the result so far, of a stage that has one
        self.doing = doing or stage.doing  # the job may be busy with a stage that this one needs


class Stopped(Pending):
    """The visitor cancelled the job, and has not resumed it."""


class Analysis(ABC):
    """One table under one set of options."""

    name: str  # of the user's file
    options: Options
    limits: Limits

    @abstractmethod
    def get(self, stage: Stage[T]) -> T:
        """The stage's result. Raises TableError, and on the page Pending."""

    @abstractmethod
    def source(self, reference: str | None = None) -> Source:
        """The table's file, or the one that a file option refers to."""

    @abstractmethod
    def under(self, options: Options) -> Self:
        """The same table under other options, sharing the results that these leave alone."""

    def remembered(self, read: Callable[[Guesses | None], Table], reference: str | None = None) -> Table:
        """Read a file, with the guesses of its first reading under these options where they are kept."""
        return read(None)

    def gather(
        self, count: int, draw: Draw[Round], summarise: Callable[[list[Round]], T], progress: Progress
    ) -> T:
        """A stage's whole result from independent rounds, which a server shows, resumes and shares out."""
        return summarise(list(draw(range(count), progress)))
