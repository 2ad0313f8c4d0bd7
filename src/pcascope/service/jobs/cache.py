"""Results on disk, with the recently used ones in memory. Both forget the least recently used."""

import os
import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pcascope.service.files import MEGABYTE, discard, files_under, replacing
from pcascope.service.jobs import codec
from pcascope.service.settings import Settings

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
        except (FileNotFoundError, PermissionError):
            _forget_absences(path.parent)
            return MISSING
        with self._lock:
            if path in self._memory:
                self._memory.move_to_end(path)
                return self._memory[path][0]
        result, weight = _load(path)
        return MISSING if result is MISSING else self._hold(path, result, weight)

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
            if due and discard(Path(name)):
                excess -= status.st_size

    def release_removed(self, is_stored: Callable[[str], bool]) -> bool:
        """Let go of results whose file or table is gone, and say whether a table was.

        A mapped file keeps its disk space, and on Windows cannot be deleted at all.
        """
        with self._lock:
            deleted = {name for name in {path.parent.name for path in self._memory} if not is_stored(name)}
            for path in [path for path in self._memory if path.parent.name in deleted or not path.exists()]:
                del self._memory[path]
        return bool(deleted)

    def _hold(self, path: Path, result: object, weight: int) -> object:
        """Of two threads that loaded a result at once, both get the first copy."""
        with self._lock:
            result, _ = self._memory.setdefault(path, (result, weight))
            while (
                len(self._memory) > _MOST_IN_MEMORY
                or sum(held for _, held in self._memory.values()) > self._memory_bytes
            ):
                self._memory.popitem(last=False)
        return result


def _forget_absences(folder: Path) -> None:
    """NFS remembers for up to a minute that a file was missing, unless its folder is opened anew."""
    with suppress(OSError):
        os.scandir(folder).close()


def _load(path: Path) -> tuple[Any, int]:
    try:
        with path.open("rb") as file:
            return codec.load(file)
    except (FileNotFoundError, PermissionError):  # the second on Windows, while it is replaced or deleted
        return MISSING, 0
    except ValueError:  # cut short by a power failure
        discard(path)
        return MISSING, 0
