"""What processes tell each other about a job, through files in the table's cache folder.

Whoever computes a result holds a lock on its claim file. The kernel drops the lock of a process that
dies, so a lost job is known at once and needs no heartbeat. Whoever waits for it touches a file of
their own.
"""

import json
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from pcascope.service.files import digest, discard, files_under, lock

# The state is overwritten in place, so that a job can still report that the disk is full.
_STATE_BYTES = 512
# Longer than the page's polling interval: a visitor may follow one stage under two sets of options.
_SUPERSEDED_SECONDS = 1.0


@dataclass(frozen=True)
class State:
    time: float = 0  # when the job was queued, or failed
    queued_since: float = 0
    starts: int = 0  # since it last ended in an orderly way
    doing: str | None = None
    fraction: float | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Job:
    folder: Path
    stage: str
    key: str

    @property
    def result(self) -> Path:
        return self.file("result")

    def file(self, kind: str) -> Path:
        return self.folder / f"{self.stage}.{self.key}.{kind}"

    def clear_scraps(self) -> None:
        """Remove the partial results of a finished job."""
        for path in self.folder.glob(f"{self.stage}.{self.key}*.partial"):
            discard(path)

    @contextmanager
    def claim(self) -> Iterator["StateFile | None"]:
        """The sole right to compute the result, or None if another has it."""
        with ExitStack() as held:
            with lock(self.file("door"), wait=True):
                claimed = held.enter_context(lock(self.file("claim"), wait=False))
            yield StateFile(self.file("state")) if claimed else None

    @contextmanager
    def look(self) -> Iterator[tuple["StateFile", bool]]:
        """The state, and whether the job is running. One that is not cannot start meanwhile."""
        # One at a time goes through the door, so nobody takes an onlooker's test of the claim for a job.
        with lock(self.file("door"), wait=True):
            with lock(self.file("claim"), wait=False) as free:
                running = not free
            yield StateFile(self.file("state")), running

    def want(self, visitor: str) -> float:
        """Record the visitor's interest. Returns the seconds since they last showed it."""
        path = self._interest(visitor)
        try:
            absence = time.time() - path.stat().st_mtime
        except FileNotFoundError:
            absence = math.inf
            path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return absence

    def withdraw(self, visitor: str) -> None:
        discard(self._interest(visitor))

    def withdraw_from_table(self, visitor: str) -> None:
        for path in self.folder.glob(f"wanted/*/{digest(visitor)}.*"):
            discard(path)

    def is_wanted(self, patience: float) -> bool:
        """Whether some visitor asked lately, and has not moved on to other options."""
        now = time.time()
        ages = {
            Path(name).name: now - status.st_mtime
            for name, status in files_under(self.folder / "wanted" / self.stage)
        }
        for name, age in ages.items():
            visitor, _, key = name.partition(".")
            if key == self.key and age < patience:
                latest = min(other_age for other, other_age in ages.items() if other.startswith(visitor))
                if age == latest or age < _SUPERSEDED_SECONDS:
                    return True
        return False

    def _interest(self, visitor: str) -> Path:
        return self.folder / "wanted" / self.stage / f"{digest(visitor)}.{self.key}"


@dataclass(frozen=True)
class StateFile:
    """Opened anew each time, which is when NFS passes changes on."""

    path: Path

    def read(self) -> State:
        try:
            return State(**json.loads(self.path.read_bytes()))
        except (FileNotFoundError, ValueError):  # new, or read in mid-write
            return State()

    def write(self, state: State) -> None:
        self.path.touch()
        with self.path.open("r+b") as file:
            file.write(json.dumps(asdict(state)).encode().ljust(_STATE_BYTES))
