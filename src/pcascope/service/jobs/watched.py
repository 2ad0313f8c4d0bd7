"""An analysis as a page sees it: results that are there, and jobs for those that are not."""

import logging
import math
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.stage import Pending, Stage, Stopped, UnavailableError
from pcascope.analysis.pipeline.testing import TIERS
from pcascope.service.jobs.cache import MISSING
from pcascope.service.jobs.job import Job, State
from pcascope.service.jobs.queue import FIRST_LANES, LANES, WAITING, Lane, QueueError
from pcascope.service.jobs.stored import JobResources, StoredAnalysis, delivered
from pcascope.service.store import DISK_FULL, UnknownTable, is_disk_full

logger = logging.getLogger(__name__)
T = TypeVar("T")

# The visitor on whose behalf a table is fitted before its page has opened.
UPLOADER = "uploader"
# Its key needs no earlier result, as the fit's does, so one request carries a table all the way.
FIRST_FIT = Stage("first_fit", FIT.doing, lambda analysis, _: bool(analysis.get(FIT)), reads=FIT.depends)
# A small table is tested sooner than its page opens.
FIRST_VERDICT = Stage(
    "first_verdict", TIERS.doing, lambda analysis, _: bool(analysis.get(TIERS)), reads=TIERS.depends
)

_USUAL_PERMUTATIONS = 999
_AWAITED_SECONDS = 0.6
_RESEND_SECONDS = 2
_RETRY_SECONDS = 3
_NO_WORKER_SECONDS = 20
_NO_QUEUE = "The server cannot reach its job queue. Reload the page in a minute, or tell its host."


def sign_of_life(resources: JobResources) -> Path:
    """A file that every consumer of the queue keeps touching."""
    return resources.cache.root / f"{resources.queue.name}.alive"


def _leading_to(stage: Stage[Any]) -> Iterator[Stage[Any] | None]:
    yield from (stage, stage.fingerprint)
    for need in stage.needs:
        yield from _leading_to(need)


@dataclass
class WatchedAnalysis(StoredAnalysis):
    visitor: str
    stopped: Collection[str]  # the stages that the visitor cancelled
    wait: float  # seconds, before a job counts as pending
    awaited: str | None  # a stage whose progress the page shows already, and which can take longer
    has_left: Callable[[], bool]  # whether the request's client has closed its connection

    def get(self, stage: Stage[T]) -> T:
        job, cache = self.job(stage), self.resources.cache
        start, wait = time.monotonic(), _AWAITED_SECONDS if stage.name == self.awaited else self.wait
        renewed, patience = -math.inf, self.resources.settings.patience_seconds
        while (result := cache.get(job.result)) is MISSING:
            if not self.folder.exists():
                raise UnknownTable("deleted")
            if stage.name in self.stopped:
                job.withdraw(self.visitor)
                job.withdraw_from_table(UPLOADER)
                raise Stopped(stage, None, self._partial(job))
            if self.has_left():
                job.withdraw(self.visitor)
                raise Stopped(stage, None)
            # Seldom, or a request that is still waiting would undo the visitor's cancelling.
            if renew := time.monotonic() - renewed > patience / 5:
                renewed = time.monotonic()
            state = self._request(stage, job, renew)
            waited = time.monotonic() - start
            if waited >= wait:
                self.wait = 0  # the reply can only be a part now, and should not be held up again
                raise Pending(stage, state.fraction, self._partial(job), state.doing)
            time.sleep(min(0.005 + waited / 5, 0.05, wait - waited))
        return cast(T, delivered(result))

    def _partial(self, job: Job) -> Any:
        partial = self.resources.cache.peek(job.file("partial"))
        return None if partial is MISSING else partial

    def _request(self, stage: Stage[T], job: Job, renew: bool) -> State:
        try:
            return self._see_to(stage, job, renew)
        except QueueError as error:
            logger.error("Cannot queue a job: %s", error)
            raise UnavailableError(DISK_FULL if error.disk_full else _NO_QUEUE) from None
        except OSError as error:
            if is_disk_full(error):
                raise UnavailableError(DISK_FULL) from None
            raise

    def _see_to(self, stage: Stage[T], job: Job, renew: bool) -> State:
        """Keep the job wanted, and queue it unless it runs or was queued just now."""
        was_waiting = not renew or job.want(self.visitor) < self.resources.settings.patience_seconds
        with job.look() as (file, running):
            state, now = file.read(), time.time()
            if running or job.result.exists():
                return state
            # Only a fresh request tries again, so that a page that keeps polling comes to an end.
            if state.failure and (was_waiting or now - state.time < _RETRY_SECONDS):
                raise UnavailableError(state.failure)
            since = state.queued_since or now
            if not state.queued_since or now - state.time > _RESEND_SECONDS + (now - since) / 10:
                file.write(State(now, since, state.starts))
                self.resources.queue.put(self._lane(stage), self.message(stage))
        if now - since > _NO_WORKER_SECONDS and not self._has_workers():
            raise UnavailableError(
                "No worker is taking jobs. The server's host should start `pcascope worker`, with the same "
                "version and limits as the server."
            )
        return State(doing=WAITING if now - since > 1 else None)

    def _lane(self, stage: Stage[T]) -> Lane:
        repeats = self.options.permutations / _USUAL_PERMUTATIONS if "permutations" in stage.depends else 1
        lanes = FIRST_LANES if stage is FIRST_FIT or stage in _leading_to(FIT) else LANES
        return next(lane for lane in lanes if self.folder.record.size * max(repeats, 1) <= lane.largest_file)

    def _has_workers(self) -> bool:
        if self.resources.settings.embedded_jobs:
            return True
        path = sign_of_life(self.resources)
        return path.exists() and time.time() - path.stat().st_mtime < _NO_WORKER_SECONDS
