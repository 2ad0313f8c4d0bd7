"""Files that several processes share: written whole or not at all, and locked by the kernel."""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from filelock import lock_descriptor, unlock_descriptor

T = TypeVar("T")

MEGABYTE = 1_000_000
REFERENCE = "[0-9a-f]{24}"  # of an attachment, a list or a version

_UNFINISHED = ".unfinished"
_READERS_SECONDS = 2


def digest(value: object) -> str:
    """A file name for a JSON value. Stored data is found by it, so it must never change."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def patiently(change: Callable[[], T]) -> T:
    """Rename, replace or delete a file. Windows refuses while anyone has it open, even a virus scanner."""
    deadline = time.monotonic() + _READERS_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return change()
        time.sleep(0.01)
    return change()


def discard(path: Path) -> bool:
    """Whether the file is gone now. Windows keeps one that is open or mapped, for a later sweep."""
    with suppress(PermissionError):
        path.unlink(missing_ok=True)
        return True
    return False


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A new file, which takes the path once it is complete."""
    draft = path.with_name(secrets.token_hex(8) + _UNFINISHED)
    try:
        with draft.open("xb") as file:
            yield file
        if durable:
            sync_file(draft)
        patiently(lambda: draft.replace(path))
        if durable:
            sync_folder(path.parent)
    finally:
        discard(draft)


def write_durably(path: Path, text: str) -> None:
    # Only the last folder is made, so that a late write cannot bring back a deleted table.
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    with suppress(PermissionError):  # Windows cannot open a folder so
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(path: Path, *, wait: bool) -> Iterator[bool]:
    """Whether the lock was had. The kernel drops that of a process that dies.

    Not a FileLock, which would make the missing folders of a table that was just deleted.
    """
    with path.open("ab") as file:
        had = lock_descriptor(file.fileno(), blocking=wait, poll_interval=0.001)
        try:
            yield had
        finally:
            if had:
                unlock_descriptor(file.fileno())


def files_under(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Every file below a folder, while others add and remove files."""
    # On Windows, what is being deleted denies access.
    with suppress(FileNotFoundError, PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from files_under(Path(entry.path))
            else:
                with suppress(FileNotFoundError, PermissionError):
                    yield entry.path, Path(entry).stat()  # Windows's listing lags behind an open file
