"""The one object through which the page reaches tables, results and links."""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import IO

from pcascope.analysis.allocator import return_freed_memory
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.registry import all_stages
from pcascope.analysis.pipeline.stage import Analysis, Pending
from pcascope.service import clients, links, owners, saved
from pcascope.service.files import digest
from pcascope.service.formats import defaults_of
from pcascope.service.jobs.cache import Cache
from pcascope.service.jobs.queue import Message, Queue
from pcascope.service.jobs.running import Abandoned, RunningAnalysis
from pcascope.service.jobs.stored import JobResources
from pcascope.service.jobs.watched import FIRST_FIT, FIRST_VERDICT, UPLOADER, WatchedAnalysis, sign_of_life
from pcascope.service.settings import Settings
from pcascope.service.store import Record, Store, UnknownTable

__all__ = ["Record", "Service", "UnknownTable"]

logger = logging.getLogger(__name__)

_BEAT_SECONDS = 2
_SWEEP_SECONDS = 60
_TESTED_AT_ONCE = 1e9  # bytes times permutations


class Service:
    def __init__(self, settings: Settings) -> None:
        return_freed_memory()
        one_blas_thread()
        self.settings = settings
        self.store = Store(settings)
        self._stages = {**all_stages(), FIRST_FIT.name: FIRST_FIT, FIRST_VERDICT.name: FIRST_VERDICT}
        release = _release(settings)
        libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas")]
        queue = Queue(settings, release, self._run)
        self._resources = JobResources(settings, digest([release, libraries]), Cache(settings), queue)
        self._started_in: int | None = None
        self._starting = threading.Lock()
        self._closed = threading.Event()

    def record(self, table_id: str) -> Record:
        """Raises UnknownTable, as does every method that takes an id."""
        return self.store.record(table_id)

    def analysis(
        self,
        table_id: str,
        options: Options,
        *,
        visitor: str,
        stopped: Collection[str] = (),
        wait: float = 0.15,
        awaited: str | None = None,
    ) -> Analysis:
        """Its `get` gives a job `wait` seconds before it raises Pending. A download may wait for ever."""
        self.start()
        folder = self.store.find(table_id)
        return WatchedAnalysis(
            self._resources, folder, options, visitor, stopped, wait, awaited, clients.departure()
        )

    def add_table(self, name: str, stream: IO[bytes]) -> str:
        """Store a table, as the current request's browser's if there is one, and start on it."""
        return self.add_upload(name, stream)[0]

    def add_upload(self, name: str, stream: IO[bytes], announced: int | None = None) -> tuple[str, Options]:
        """Like add_table, but also gives the options, which a saved analysis brings along."""
        table_id, options = saved.take_in(self.store, name, stream, announced, owners.enrol(self.settings))
        small = self.record(table_id).size * options.permutations <= _TESTED_AT_ONCE
        for stage in (FIRST_FIT, FIRST_VERDICT) if small else (FIRST_FIT,):
            with suppress(Pending, InputError):
                self.analysis(table_id, options, visitor=UPLOADER, wait=0).get(stage)
        return table_id, options

    def owns(self, table_id: str) -> bool:
        owner = owners.current()
        return owner is not None and self.record(table_id).owner == owner

    def owned(self) -> list[Record]:
        """The tables that the current request's browser uploaded, newest first."""
        owner = owners.current()
        return self.store.records(owner) if owner else []

    def defaults(self, table_id: str) -> Options:
        """What an address of this table means where it names nothing: the defaults when it was uploaded."""
        return defaults_of(self.store.find(table_id).format)

    def parse_query(self, table_id: str, query: Mapping[str, list[str]]) -> Options:
        return links.parse_query(self.store, self.store.find(table_id), query)

    def to_query(self, table_id: str, options: Options) -> links.Query:
        return links.to_query(self.store, self.store.find(table_id), options)

    def link(self, table_id: str, options: Options) -> str:
        """The address of an analysis, from below the path prefix."""
        return links.link(self.store, table_id, options)

    def share_base(self) -> str | None:
        """The public URL, with its prefix and a final slash, if the host has set one."""
        return self.settings.public_url

    def start(self) -> None:
        """Start this process's threads on first use, since threads do not survive gunicorn's fork."""
        with self._starting:
            if self._started_in == os.getpid():
                return
            self._started_in = os.getpid()
        threading.Thread(target=self._keep_house, name="housekeeping", daemon=True).start()
        if self.settings.embedded_jobs:
            consume = self._resources.queue.consume
            threading.Thread(target=consume, args=[self._closed], name="consumer", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._resources.cache.release_removed(lambda _: False)

    def _run(self, message: Message) -> None:
        folder, stage = self.store.folder(message["folder"]), self._stages[message["stage"]]
        # A worker may have other versions of the libraries. The page looks for the result under its own.
        resources = replace(self._resources, version=message["version"])
        try:
            analysis = RunningAnalysis(resources, folder, Options.model_validate(message["options"]))
            (analysis.help if message.get("help") else analysis.run)(stage)
        except Abandoned:
            pass
        except Exception:
            if folder.exists():  # or else the table was deleted under the job
                logger.exception("The stage “%s” failed", stage.name)
        if not folder.exists():
            self.store.clear_away(folder.path.name)

    def _is_stored(self, name: str) -> bool:
        return self.store.folder(name).exists()

    def _keep_house(self) -> None:
        next_sweep = 0.0
        while not self._closed.is_set():
            try:
                released = self._resources.cache.release_removed(self._is_stored)
                if released or time.monotonic() > next_sweep:
                    next_sweep = time.monotonic() + _SWEEP_SECONDS
                    self.store.sweep()
                    self._resources.cache.trim()
                if self.settings.embedded_jobs:
                    sign_of_life(self._resources).touch()
            except (OSError, ValueError) as error:
                logger.error("Housekeeping failed: %s", error)
            self._closed.wait(_BEAT_SECONDS)


def _release(settings: Settings) -> str:
    """The code and the limits, which a server and its workers must share."""
    code, root = hashlib.sha256(), Path(__file__).parent.parent
    for path in sorted([*(root / "analysis").rglob("*.py"), *(root / "service").rglob("*.py")]):
        code.update(path.read_bytes())
    return digest([code.hexdigest(), asdict(settings.limits)])
