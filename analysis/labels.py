"""Many strings in two arrays. A million names then cost no Python objects, in memory or in the cache."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Labels(Sequence[str]):
    offsets: NDArray[np.int32]
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, strings: pa.StringArray) -> Self:
        return cls(*string_buffers(strings))

    @cached_property
    def strings(self) -> pa.StringArray:
        return pa.StringArray.from_buffers(len(self), pa.py_buffer(self.offsets), pa.py_buffer(self.data))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        found = self.strings[index]
        return list(found.to_pylist()) if isinstance(index, slice) else str(found.as_py())

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _AT_ONCE):
            yield from self[start : start + _AT_ONCE]

    def __contains__(self, value: object) -> bool:
        return isinstance(value, str) and self.strings.index(value).as_py() >= 0

    def index(self, value: str, start: int = 0, stop: int | None = None) -> int:
        position = int(self.strings.index(value, start, stop).as_py())
        if position < 0:
            raise ValueError(f"{value!r} is not a label")
        return position


def as_strings(texts: Sequence[str]) -> pa.StringArray:
    return texts.strings if isinstance(texts, Labels) else pa.array(texts, pa.string())


def string_buffers(cells: pa.StringArray) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each string starts (and the last one ends), and the bytes of all."""
    _, offsets, data = cells.buffers()
    return (
        np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset),
        np.frombuffer(data or b"\0", np.uint8),
    )
