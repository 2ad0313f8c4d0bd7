"""What one pass over a file's bytes tells, before its encoding and separator are known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from pcascope.analysis.limits import Limits
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.reading.refusals import too_many_cells

T = TypeVar("T")

PIECE = 1 << 20  # the most bytes looked at together: they stay in the processor's cache
_NEWLINE, _RETURN = b"\n\r"


@dataclass(frozen=True)
class Survey:
    path: Path
    size: int
    line_count: int  # too many in 16-bit encodings, never too few
    bare_returns: bool  # some lines end as on old Macs
    ascii_until: int | None  # the start of the first piece that is not ASCII
    # For a line in each piece: where it starts, and how many lines lie above it.
    line_starts: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, path: Path, limits: Limits) -> Self:
        newlines = returns = 0
        ascii_until, line_starts = None, []
        for at, (first, ends, bare, plain) in _pieces(path, _line_ends):
            if ends:
                line_starts.append((at + first + 1, newlines + 1))
            if ascii_until is None and not plain:
                ascii_until = at
            newlines, returns = newlines + ends, returns + bare
            _refuse_excess(max(newlines, returns), limits)
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(max(size - 1, 0))
            unfinished = file.read(1) not in (b"", b"\n", b"\r")
        lines = newlines + returns + unfinished
        return cls(path, size, lines, bool(returns), ascii_until, tuple(line_starts))

    def refuse_too_many_cells(self, separator: str, limits: Limits) -> None:
        """Counting separators refuses a huge table before any of it is parsed."""
        cells = self.line_count // (2 if self.bare_returns else 1)  # 16-bit text counts each line twice
        for _, found in _pieces(self.path, lambda piece: _count(piece, ord(separator))):
            _refuse_excess(cells := cells + found, limits)


def _refuse_excess(cells: int, limits: Limits) -> None:
    # The margin is for the header. Close to the limit, the rows are counted as they are parsed.
    if cells > 1.05 * limits.max_cells + 1000:
        raise too_many_cells(limits)


def _pieces(path: Path, look: Callable[[bytes], T]) -> Iterator[tuple[int, T]]:
    """Where each piece starts, and what it shows. It comes with the byte that follows it, or a space."""
    size = path.stat().st_size
    step = min(PIECE, max(size // 64, 1 << 16))
    starts = range(0, size, step)

    def look_at_share(share: range) -> list[tuple[int, T]]:
        found = []
        with path.open("rb", buffering=0) as file:
            for at in share:
                file.seek(at)
                piece = file.read(step + 1)
                found.append((at, look(piece if len(piece) > step else piece + b" ")))
        return found

    for found in parallel_map(look_at_share, (starts[at : at + 8] for at in range(0, len(starts), 8))):
        yield from found


def _count(piece: bytes, byte: int) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8)[:-1] == byte))


def _line_ends(piece: bytes) -> tuple[int, int, int, bool]:
    """The first newline, the numbers of newlines and of bare returns, and whether all is ASCII."""
    data = np.frombuffer(piece, np.uint8)
    bare = np.count_nonzero((data[:-1] == _RETURN) & (data[1:] != _NEWLINE)) if _RETURN in piece else 0
    return piece.find(_NEWLINE), _count(piece, _NEWLINE), int(bare), bool(data[:-1].max() < 128)
