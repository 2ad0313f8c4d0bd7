"""huey queues, one for each size of table, and the threads that consume them."""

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
from redis import RedisError

from pcascope.service.settings import MEGABYTE, Settings

logger = logging.getLogger(__name__)

Message = dict[str, Any]

_POLL_SECONDS = 0.1
_YOUNG_SECONDS = 1.5
_NICENESS = 10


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


LANES = (
    Lane("small", 2 * MEGABYTE, 2, 10),
    Lane("medium", 50 * MEGABYTE, 2, 4),
    Lane("large", math.inf, 1, 2),
)
# Offers to share the rounds of a job that another process runs. Only an idle process takes one.
HELP = Lane("help", 0, 1, 1)


class Queue:
    def __init__(self, settings: Settings, version: str, run: Callable[[Message], None]) -> None:
        self._lanes = (*LANES, HELP) if settings.redis_url else LANES
        self._hueys = {lane: _connect(settings, f"pcascope_{version}_{lane.name}") for lane in self._lanes}
        self._tasks = {lane: huey.task(name="job")(run) for lane, huey in self._hueys.items()}
        self._running: dict[threading.Thread, tuple[Lane, float]] = {}
        self._wake = threading.Event()

    def put(self, lane: Lane, message: Message) -> None:
        try:
            self._tasks[lane](message)
        except (RedisError, sqlite3.Error) as error:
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
                started = [self._start_next(lane) for lane in self._lanes if self._has_room(lane)]
            except Exception as error:
                logger.error("Cannot take jobs from the queue: %s", error)
                closed.wait(2)
                continue
            if not any(started):
                self._wake.wait(_POLL_SECONDS)

    def _review(self) -> None:
        for thread, (_, start) in list(self._running.items()):
            if not thread.is_alive():
                del self._running[thread]
            elif time.monotonic() - start > _YOUNG_SECONDS:
                _give_way(thread)

    def _has_room(self, lane: Lane) -> bool:
        if lane is HELP:
            return not self._running
        ages = [time.monotonic() - start for held, start in self._running.values() if held is lane]
        return len(ages) < lane.most and sum(age <= _YOUNG_SECONDS for age in ages) < lane.young

    def _start_next(self, lane: Lane) -> bool:
        huey = self._hueys[lane]
        if (task := huey.dequeue()) is None:
            return False

        def execute() -> None:
            try:
                if lane is not LANES[0]:
                    _give_way(threading.current_thread())
                task.execute()
            finally:
                self._wake.set()

        thread = threading.Thread(target=execute, name=f"job-{lane.name}", daemon=True)
        thread.start()
        self._running[thread] = lane, time.monotonic()
        return True


def _connect(settings: Settings, name: str) -> Any:
    common = {"results": False, "serializer": JSONSerializer()}
    if settings.redis_url:
        return RedisHuey(name, url=settings.redis_url.get_secret_value(), blocking=False, **common)
    # A lost message is sent again, so the queue needs no fsync.
    return SqliteHuey(name, filename=str(settings.data_dir / "queue.sqlite"), fsync=False, **common)


def _give_way(thread: threading.Thread) -> None:
    """Only Linux gives each thread a priority, which the threads that it starts inherit."""
    if sys.platform == "linux" and thread.native_id:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, thread.native_id, _NICENESS)
