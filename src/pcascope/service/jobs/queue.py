"""huey queues, one for each kind of job and size of table, and the threads that consume them."""

import logging
import math
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from huey import RedisHuey, SqliteHuey
from huey.serializer import JSONSerializer

from pcascope.service.files import MEGABYTE
from pcascope.service.settings import Settings

logger = logging.getLogger(__name__)

Message = dict[str, Any]

WAITING = "Waiting for other work to finish"

_POLL_SECONDS = 0.1
_YOUNG_SECONDS = 1.5


class QueueError(Exception):
    """The queue cannot be reached or written."""

    @property
    def disk_full(self) -> bool:
        return getattr(self.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


@dataclass(frozen=True)
class Lane:
    """A job that outlasts its youth gives way: to the next in its lane, and on the processor."""

    name: str
    largest_file: float
    young: int  # how many young jobs a process runs at once
    most: int  # and how many in all
    niceness: tuple[int, int]  # while young, and after


# The steps to a table's first picture have lanes of their own, so that no long test keeps a newcomer out.
FIRST_LANES = (
    Lane("first-small", 2 * MEGABYTE, 2, 6, (0, 3)),
    Lane("first-medium", 50 * MEGABYTE, 2, 4, (3, 3)),
    Lane("first-large", math.inf, 2, 3, (3, 3)),
)
LANES = (
    Lane("small", 2 * MEGABYTE, 2, 10, (0, 19)),
    Lane("medium", 50 * MEGABYTE, 2, 4, (10, 19)),
    Lane("large", math.inf, 1, 2, (19, 19)),
)
# Offers to share the rounds of a job that another process runs. Only an idle process takes one.
HELP = Lane("help", 0, 1, 1, (19, 19))


@dataclass
class _Running:
    lane: Lane
    start: float
    has_place: bool = True  # not while it only waits for another job

    @property
    def is_young(self) -> bool:
        return time.monotonic() - self.start <= _YOUNG_SECONDS


class Queue:
    def __init__(self, settings: Settings, release: str, run: Callable[[Message], None]) -> None:
        self.name = f"pcascope_{release}"
        self._lanes = (*FIRST_LANES, *LANES, *([HELP] if settings.redis_url else []))
        self._hueys = {lane: _connect(settings, f"{self.name}_{lane.name}") for lane in self._lanes}
        self._tasks = {lane: huey.task(name="job")(run) for lane, huey in self._hueys.items()}
        self._running: dict[threading.Thread, _Running] = {}
        self._placing = threading.Lock()
        self._wake = threading.Event()

    def put(self, lane: Lane, message: Message) -> None:
        try:
            self._tasks[lane](message)
        except Exception as error:  # of SQLite, or of Redis's client, which may not be installed
            raise QueueError(error) from error
        self._wake.set()

    def consume(self, closed: threading.Event) -> None:
        """Run jobs until told to stop.

        This stands in for huey's own consumer, which needs the main thread for its signals, has a fixed
        number of threads, and cannot be woken when its own process queues a job.
        """
        while not closed.is_set():
            self._wake.clear()
            self._review()
            try:
                started = [self._start_next(lane) for lane in self._lanes if self._may_start(lane)]
            except Exception as error:
                logger.error("Cannot take jobs from the queue: %s", error)
                closed.wait(2)
                continue
            if not any(started):
                self._wake.wait(_POLL_SECONDS)

    def give_up_place(self) -> None:
        """Let the next job of the lane start while this thread's job waits."""
        self._running[threading.current_thread()].has_place = False

    def take_place(self) -> bool:
        """Whether this thread's job may work."""
        job = self._running[threading.current_thread()]
        with self._placing:
            job.has_place = job.has_place or len(self._placed(job.lane)) < job.lane.most
        return job.has_place

    def _review(self) -> None:
        for thread, job in list(self._running.items()):
            if not thread.is_alive():
                del self._running[thread]
            elif not job.is_young:
                _set_niceness(thread, job.lane.niceness[1])

    def _placed(self, lane: Lane) -> list[_Running]:
        return [job for job in list(self._running.values()) if job.lane is lane and job.has_place]

    def _may_start(self, lane: Lane) -> bool:
        if lane is HELP:
            return not self._running
        placed = self._placed(lane)
        return len(placed) < lane.most and sum(job.is_young for job in placed) < lane.young

    def _start_next(self, lane: Lane) -> bool:
        huey = self._hueys[lane]
        if (task := huey.dequeue()) is None:
            return False

        def execute() -> None:
            try:
                _set_niceness(threading.current_thread(), lane.niceness[0])
                task.execute()
            finally:
                self._wake.set()

        thread = threading.Thread(target=execute, name=f"job-{lane.name}", daemon=True)
        self._running[thread] = _Running(lane, time.monotonic())
        thread.start()
        return True


def _connect(settings: Settings, name: str) -> Any:
    common = {"results": False, "serializer": JSONSerializer()}
    if settings.redis_url:
        return RedisHuey(name, url=settings.redis_url.get_secret_value(), blocking=False, **common)
    # A lost message is sent again, so the queue needs no fsync.
    return SqliteHuey(name, filename=str(settings.data_dir / "queue.sqlite"), fsync=False, **common)


def _set_niceness(thread: threading.Thread, niceness: int) -> None:
    """Only Linux gives each thread a priority, which the threads that it starts inherit."""
    if sys.platform == "linux" and thread.native_id:
        with suppress(OSError):
            if niceness > os.getpriority(os.PRIO_PROCESS, thread.native_id):
                os.setpriority(os.PRIO_PROCESS, thread.native_id, niceness)
