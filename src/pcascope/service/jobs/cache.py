"""Results on disk, with the recently used ones in memory. Both forget the least recently used."""

import os
import shutil
import threading
import time
from collections import OrderedDict
from pathlib import Path
from typing import Any

from pcascope.service.files import files_under, replacing
from pcascope.service.jobs import codec
from pcascope.service.settings import MEGABYTE, Settings

MISSING: Any = object()

_MOST_IN_MEMORY = 200  # each may hold a file descriptor
_IN_USE_SECONDS = 30  # a result outlives its job by this long at least, or nobody might ever see it
_LEFT_FREE = 200 * MEGABYTE  # on a disk that is filling up, old results give way
_BOOKKEEPING_SECONDS = 24 * 3600


class Cache:
    def __init__(self, settings: Settings) -> None:
        self.root = settings.data_dir / "cache"
        self._disk_bytes = settings.disk_cache_mb * MEGABYTE
        self._memory_bytes = settings.memory_cache_mb * MEGABYTE
        self._memory: OrderedDict[Path, tuple[object, int]] = OrderedDict()
        self._lock = threading.Lock()
        self._written = 0

    def get(self, path: Path) -> Any:
        """The result, or MISSING."""
        try:
            os.utime(path)
        except FileNotFoundError:
            return MISSING
        with self._lock:
            if path in self._memory:
                self._memory.move_to_end(path)
                return self._memory[path][0]
        result, weight = _load(path)
        if result is not MISSING:
            self._hold(path, result, weight)
        return result

    def peek(self, path: Path) -> Any:
        """Read past the memory: for files that are replaced, or needed once."""
        return _load(path)[0]

    def put(self, path: Path, result: object) -> None:
        with replacing(path, durable=False) as file:
            codec.dump(result, file)
            self._written += file.tell()
        if self._written > self._disk_bytes / 20:
            self.trim()

    def trim(self) -> None:
        self._written = 0
        now = time.time()
        files = sorted(files_under(self.root), key=lambda file: file[1].st_mtime)
        excess = sum(status.st_size for _, status in files) - self._disk_bytes
        excess = max(excess, _LEFT_FREE - shutil.disk_usage(self.root).free)
        for name, status in files:
            age = now - status.st_mtime
            if name.endswith((".result", ".partial")):
                due = excess > 0 and age > _IN_USE_SECONDS
            else:
                due = age > _BOOKKEEPING_SECONDS
            if due:
                Path(name).unlink(missing_ok=True)
                excess -= status.st_size

    def release_removed(self) -> None:
        """Let go of results whose files are gone, which also frees the disk space of mapped ones."""
        with self._lock:
            for path in [path for path in self._memory if not path.exists()]:
                del self._memory[path]

    def _hold(self, path: Path, result: object, weight: int) -> None:
        with self._lock:
            self._memory[path] = result, weight
            while (
                len(self._memory) > _MOST_IN_MEMORY
                or sum(held for _, held in self._memory.values()) > self._memory_bytes
            ):
                self._memory.popitem(last=False)


def _load(path: Path) -> tuple[Any, int]:
    try:
        with path.open("rb") as file:
            return codec.load(file)
    except FileNotFoundError:
        return MISSING, 0
    except ValueError:  # cut short by a power failure
        path.unlink(missing_ok=True)
        return MISSING, 0
