"""An analysis as a job sees it: a result that is missing is computed here, or awaited."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar, cast

from pcascope.analysis.allocator import trim
from pcascope.analysis.notices import InputError
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.stage import Draw, Stage
from pcascope.analysis.progress import Progress
from pcascope.analysis.table import Guesses, Table
from pcascope.service.jobs.cache import MISSING
from pcascope.service.jobs.job import Job, State, StateFile
from pcascope.service.jobs.queue import HELP, WAITING, QueueError
from pcascope.service.jobs.rounds import Rounds
from pcascope.service.jobs.stored import Refusal, StoredAnalysis, delivered
from pcascope.service.store import DISK_FULL, is_disk_full

T = TypeVar("T")
Round = TypeVar("Round")

MOST_STARTS = 3
_LOOK_SECONDS = 0.05
_AGAIN = "Reload the page in a minute to try again."


class Abandoned(BaseException):
    """Nobody wants the result any more. Not an Exception, so that no stage takes it for a failure."""


@dataclass(frozen=True)
class Claim:
    job: Job
    stage: Stage[Any]
    file: StateFile | None  # None where this process only helps the one that has the claim
    starts: int = 0


@dataclass
class RunningAnalysis(StoredAnalysis):
    claims: tuple[Claim, ...] = ()  # the job, then each stage that is being computed for the one before
    _reported: float = 0

    def run(self, stage: Stage[T]) -> None:
        """Carry out a queued job, unless it is done or under way."""
        job = self.job(stage)
        with job.claim() as file:
            if file is None or job.result.exists() or (state := file.read()).failure:
                return
            if state.starts >= MOST_STARTS:
                reason = (
                    f"The server was stopped {MOST_STARTS} times in this step, perhaps for lack of memory."
                )
                file.write(State(time.time(), failure=f"{reason} {_AGAIN}"))
                return
            self._compute(stage, file, state.starts + 1)

    def help(self, stage: Stage[T]) -> None:
        """Draw some of the rounds of a job that another process runs."""
        if not self.job(stage).result.exists():
            self._within(Claim(self.job(stage), stage, None))._outcome(stage)

    def get(self, stage: Stage[T]) -> T:
        job = self.job(stage)
        while (result := self.resources.cache.get(job.result)) is MISSING:
            if not self.claims:  # the job's own key needs a result that was trimmed: the page will ask for it
                raise Abandoned
            with job.claim() as file:
                if file and not job.result.exists():
                    self._take_place()
                    self._compute(stage, file, file.read().starts)
            if file is None:
                self._await(job)
        self._take_place()
        return cast(T, delivered(result))

    def remembered(self, read: Callable[[Guesses | None], Table], reference: str | None = None) -> Table:
        guesses = self.folder.guesses(self.options, reference)
        table = read(guesses)
        if guesses is None:
            self.folder.keep_guesses(self.options, reference, table.guesses)
        return table

    def gather(
        self, count: int, draw: Draw[Round], summarise: Callable[[list[Round]], T], progress: Progress
    ) -> T:
        claim = self.claims[-1]

        def offer() -> None:
            with suppress(QueueError):  # the job goes on alone
                self.resources.queue.put(HELP, {**self.message(claim.stage), "help": True})

        shared = self.resources.settings.redis_url is not None
        rounds = Rounds(claim.job, self.resources.cache, count, draw, progress, offer if shared else None)
        if claim.file is None:
            rounds.help()
            raise Abandoned
        return summarise(rounds.lead(summarise))

    def _report(self, doing: str | None, fraction: float | None) -> None:
        """Tell the visitors how far the work is, or stop it if there are none."""
        if time.monotonic() - self._reported < _LOOK_SECONDS:
            return
        self._reported = time.monotonic()
        if not any(claim.job.is_wanted(self.resources.settings.patience_seconds) for claim in self.claims):
            raise Abandoned
        for claim in self.claims:
            if claim.file:
                claim.file.write(State(starts=claim.starts, doing=doing, fraction=fraction))

    def _within(self, claim: Claim) -> Self:
        return replace(self, claims=(*self.claims, claim), _reported=0)

    def _outcome(self, stage: Stage[T]) -> T | Refusal:
        self._report(stage.doing, None)
        try:
            with one_blas_thread():  # some builds of BLAS keep their limit per thread
                return stage.compute(self, lambda fraction: self._report(stage.doing, float(fraction)))
        except InputError as error:
            return Refusal(error.notice)

    def _compute(self, stage: Stage[T], file: StateFile, starts: int) -> None:
        job, ending = self.job(stage), State()
        try:
            self.resources.cache.put(
                job.result, self._within(Claim(job, stage, file, starts))._outcome(stage)
            )
            if self.resources.cache.get(job.result) is MISSING:  # or it would be computed again for ever
                raise RuntimeError("The result cannot be read back from the cache")
            job.clear_scraps()
        except Exception as error:
            if isinstance(error, RuntimeError) and "interpreter shutdown" in str(error):
                raise Abandoned from None  # the server is stopping, so no thread may start
            ending = State(time.time(), failure=_reason(error))
            raise
        finally:
            with suppress(OSError):
                file.write(ending)
            trim()

    def _take_place(self) -> None:
        """A job that has waited for another goes on only when its lane has room again."""
        while not self.resources.queue.take_place():
            self._report(WAITING, None)
            time.sleep(_LOOK_SECONDS)

    def _await(self, job: Job) -> None:
        """Wait a moment for another's work on a stage, and keep that work wanted meanwhile."""
        self.resources.queue.give_up_place()
        own = self.claims[-1].job
        visitor = own.stage + own.key
        job.want(visitor)
        with job.look() as (file, _):
            state = file.read()
        try:
            self._report(state.doing, state.fraction)
        except Abandoned:
            job.withdraw(visitor)
            raise
        time.sleep(_LOOK_SECONDS / 2)


def _reason(error: Exception) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return f"The server has too little memory for this step. {_AGAIN}"
    return f"This step failed unexpectedly ({type(error).__name__}). The server's log has the details."
