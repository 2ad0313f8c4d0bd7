"""A short name for a result's content, so that equal results are known to be equal."""

import dataclasses
import hashlib
from collections.abc import Collection, Iterator

import numpy as np
from pydantic import BaseModel


def fingerprint(result: object, ignoring: Collection[str] = ()) -> str:
    """`ignoring` names fields of the result itself, not of its parts."""
    digest = hashlib.sha256()
    for piece in _pieces(result, ignoring):
        digest.update(piece)
    return digest.hexdigest()[:24]


def _pieces(value: object, ignoring: Collection[str] = ()) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield value.ravel("F").view(np.uint8).data
    elif dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name not in ignoring]
        yield from _pieces({name: getattr(value, name) for name in names})
    elif isinstance(value, BaseModel | dict):
        yield from _pieces(list(dict(value).items()))
    elif isinstance(value, tuple | list):
        yield b"("
        for item in value:
            yield from _pieces(item)
        yield b")"
    else:
        yield f"{value.item() if isinstance(value, np.generic) else value!r},".encode(errors="replace")
