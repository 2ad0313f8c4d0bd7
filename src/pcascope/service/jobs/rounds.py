"""A job made of independent rounds: each is kept as it ends, and any process may draw it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from pcascope.analysis.parallel import usable_cores
from pcascope.analysis.pipeline.stage import Draw
from pcascope.analysis.progress import Progress
from pcascope.service.files import lock
from pcascope.service.jobs.cache import MISSING, Cache
from pcascope.service.jobs.job import Job

Round = TypeVar("Round")

_BATCH_SECONDS = 2
_LARGEST_BATCH = 128  # each round of a shared batch holds a file descriptor
_OFFER_SECONDS = 1
_PUBLISH_SECONDS = 0.25


@dataclass
class Rounds(Generic[Round]):
    job: Job
    cache: Cache
    count: int
    draw: Draw[Round]
    progress: Progress
    offer: Callable[[], None] | None  # invites one more process, where there are several machines
    _done: dict[int, Round] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._batch_size = usable_cores()
        self._next_offer = time.monotonic() + _OFFER_SECONDS

    def lead(self, summarise: Callable[[list[Round]], object]) -> list[Round]:
        """All the rounds in order, whoever drew them. Publishes a summary of those so far as they come."""
        due = time.monotonic() + _PUBLISH_SECONDS
        while missing := self._missing():
            with self._batch(missing) as batch:
                for _ in self._drawing(batch, len(missing)):
                    if (start := time.monotonic()) > due and len(self._done) < self.count:
                        self.cache.put(self.job.file("partial"), summarise(self._in_order()))
                        due = time.monotonic() + max(_PUBLISH_SECONDS, 10 * (time.monotonic() - start))
            if not batch:  # others are drawing the last rounds
                self.progress(len(self._done) / self.count)
                time.sleep(0.02)
        return self._in_order()

    def help(self) -> None:
        """Draw rounds until every one is taken."""
        while missing := self._missing():
            with self._batch(missing) as batch:
                if not batch:
                    return
                list(self._drawing(batch, len(missing)))

    def _in_order(self) -> list[Round]:
        return [self._done[index] for index in sorted(self._done)]

    def _path(self, index: int) -> Path:
        return self.job.file(f"{index}.partial")

    def _missing(self) -> list[int]:
        for index in set(range(self.count)) - set(self._done):
            if (found := self.cache.peek(self._path(index))) is not MISSING:
                self._done[index] = found
        return [index for index in range(self.count) if index not in self._done]

    @contextmanager
    def _batch(self, missing: Sequence[int]) -> Iterator[Sequence[int]]:
        """Rounds that no other process is drawing: enough for the cores, and for a few seconds."""
        if not self.offer:
            yield missing
            return
        batch: list[int] = []
        with ExitStack() as locks:
            for index in missing:
                with ExitStack() as attempt:
                    free = attempt.enter_context(lock(self.job.file(f"{index}.lock.partial"), wait=False))
                    if free and not self._path(index).exists() and not self.job.result.exists():
                        locks.push(attempt.pop_all())
                        batch.append(index)
                if len(batch) == self._batch_size:
                    break
            start = time.monotonic()
            yield batch
        if batch and time.monotonic() - start < _BATCH_SECONDS / 2:
            self._batch_size = min(2 * self._batch_size, _LARGEST_BATCH)

    def _drawing(self, batch: Sequence[int], missing: int) -> Iterator[int]:
        def progress(fraction: float) -> None:
            self.progress((self.count - missing + fraction * len(batch)) / self.count)
            if self.offer and missing > len(batch) and time.monotonic() > self._next_offer:
                self._next_offer = time.monotonic() + _OFFER_SECONDS
                self.offer()

        for index, drawn in zip(batch, self.draw(batch, progress) if batch else (), strict=True):
            self.cache.put(self._path(index), drawn)
            self._done[index] = drawn
            yield index
