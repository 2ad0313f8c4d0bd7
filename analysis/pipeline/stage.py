"""A stage is a typed step from options to a frozen result; an analysis hands out the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fingerprints import fingerprint
from pcascope.analysis.progress import Progress
from pcascope.analysis.table import Guesses, Source, Table

T = TypeVar("T")
Round = TypeVar("Round")
# Yields the outcomes of the rounds with these numbers, in their order. Each depends on its number alone.
Draw = Callable[[Sequence[int], Progress], Iterable[Round]]


@dataclass(frozen=True, eq=False)
class Stage(Generic[T]):
    name: str
    doing: str  # shown while it runs: "Reading the table"
    compute: Callable[["Analysis", Progress], T]
    needs: tuple["Stage[Any]", ...] = ()  # the stages whose results it reads
    reads: frozenset[str] = frozenset()  # the options that it reads itself
    # Where there is one, later stages are kept for as long as this names the same content.
    fingerprint: "Stage[str] | None" = None

    @cached_property
    def depends(self) -> frozenset[str]:
        """Every option that may change the result, through other stages too."""
        return self.reads.union(*(need.depends for need in self.needs))


STAGES: dict[str, Stage[Any]] = {}
FINGERPRINT = "_fingerprint"  # ends the name of such a stage


def stage(
    name: str,
    doing: str,
    *,
    needs: Iterable[Stage[Any]] = (),
    reads: Iterable[str] = (),
    ignoring: Collection[str] | None = None,
) -> Callable[[Callable[["Analysis", Progress], T]], Stage[T]]:
    """Turn a function into a stage, which jobs can find by its name.

    With `ignoring`, later stages depend on the result's content, apart from these fields, rather than on the
    options behind it. So a new label, which leaves the matrix alone, does not run the tests again.
    """

    def register(compute: Callable[[Analysis, Progress], T]) -> Stage[T]:
        made = Stage(name, doing, compute, tuple(needs), frozenset(reads))
        if ignoring is not None:
            made = replace(made, fingerprint=_fingerprint_of(made, ignoring))
        STAGES[name] = made
        return made

    return register


def _fingerprint_of(original: Stage[T], ignoring: Collection[str]) -> Stage[str]:
    """A stage of its own, so that a large matrix is read through once."""

    @stage(original.name + FINGERPRINT, original.doing, reads=original.depends)
    def compute(analysis: Analysis, progress: Progress) -> str:
        return fingerprint(analysis.get(STAGES[original.name]), ignoring)

    return compute


class UnavailableError(InputError):
    """The fault is the server's, and may pass."""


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

    @property
    def components_kept(self) -> int:
        """For stages, which are keyed by the number kept and not by the rule that led to it."""
        assert isinstance(self.options.keep, int), "ask through counting.with_number_kept"
        return self.options.keep

    @abstractmethod
    def get(self, stage: Stage[T]) -> T:
        """The stage's result. Raises InputError, and on the page Pending."""

    @abstractmethod
    def source(self, reference: str | None = None) -> Source:
        """The table's file, or the one that a file option refers to."""

    @abstractmethod
    def under(self, options: Options) -> Self:
        """The same table under other options, sharing the results that these leave alone."""

    def key(self, stage: Stage[T]) -> str:
        """Equal for two analyses of one table if the stage's inputs are. It may have to get some of them."""
        if stage.name not in self._keys:
            inputs = [
                self.get(need.fingerprint) if need.fingerprint else self.key(need) for need in stage.needs
            ]
            settings = self.options.model_dump_json(include=set(stage.reads))
            self._keys[stage.name] = fingerprint([stage.name, settings, inputs])
        return self._keys[stage.name]

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {}

    def remembered(self, read: Callable[[Guesses | None], Table], reference: str | None = None) -> Table:
        """Read a file, with the guesses of its first reading under these options where they are kept."""
        return read(None)

    def gather(
        self, count: int, draw: Draw[Round], summarise: Callable[[list[Round]], T], progress: Progress
    ) -> T:
        """A stage's whole result from independent rounds, which a server shows, resumes and shares out."""
        return summarise(list(draw(range(count), progress)))
