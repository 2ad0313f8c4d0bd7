"""A result as one file: its arrays in .npy format, then JSON, then where the JSON starts."""

import dataclasses
import json
import mmap
import os
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np
from pydantic import BaseModel

_PLAIN = {str, bool, int, float, type(None)}
_OWN_PACKAGES = ("pcascope.analysis.", "pcascope.service.")
_ALIGNMENT = 64
_FOOTER = 8
_MAP_FROM = 1_000_000  # a mapping holds a file descriptor, which a small result is not worth


def dump(result: object, file: BinaryIO) -> None:
    text = json.dumps(_encode(result, file)).encode()
    start = file.tell()
    file.write(text + start.to_bytes(_FOOTER))


def load(file: BinaryIO) -> tuple[Any, int]:
    """The result, with read-only arrays, and roughly how many bytes of memory it holds."""
    size = os.fstat(file.fileno()).st_size
    mapped = size >= _MAP_FROM
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped else file.read()
    text = content[int.from_bytes(content[-_FOOTER:]) : -_FOOTER]
    # Python's objects take several times the room of their JSON.
    return _decode(json.loads(text), file, content), 5 * len(text) + (0 if mapped else size)


def _encode(value: object, file: BinaryIO) -> object:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return {"array": _write_array(value, file)}
    if isinstance(value, tuple | list) and not hasattr(value, "_fields"):
        if _PLAIN.issuperset(map(type, value)):
            return value
        return {"tuple": [_encode(item, file) for item in value]}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: _encode(item, file) for key, item in value.items()}}
    if isinstance(value, BaseModel):
        names = list(type(value).model_fields)
    elif dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
    else:
        raise TypeError(f"A result cannot hold this {type(value).__name__}")
    return {
        "class": [type(value).__module__, type(value).__name__],
        "fields": {name: _encode(getattr(value, name), file) for name in names},
    }


def _write_array(array: np.ndarray, file: BinaryIO) -> int:
    """Returns where it starts. NumPy's own writer copies, or reports a full disk without its error number."""
    if array.dtype.hasobject:
        raise ValueError("A result cannot hold an array of Python objects")
    file.write(bytes(-file.tell() % _ALIGNMENT))
    start, header = file.tell(), np.lib.format.header_data_from_array_1_0(array)
    np.lib.format.write_array_header_1_0(file, header)
    file.write(array.ravel("F" if header["fortran_order"] else "C").view(np.uint8).data)
    return start


def _decode(node: object, file: BinaryIO, content: bytes | mmap.mmap) -> object:
    if not isinstance(node, dict):
        return tuple(node) if isinstance(node, list) else node
    match node:
        case {"array": start}:
            file.seek(start + np.lib.format.MAGIC_LEN)
            shape, column_major, dtype = np.lib.format.read_array_header_1_0(file)
            flat = np.frombuffer(content, dtype, int(np.prod(shape)), file.tell())
            return flat.reshape(shape, order="F" if column_major else "C")
        case {"tuple": items}:
            return tuple(_decode(item, file, content) for item in items)
        case {"dict": items}:
            return {key: _decode(item, file, content) for key, item in items.items()}
    fields = {name: _decode(item, file, content) for name, item in node["fields"].items()}
    return _result_class(*node["class"])(**fields)


def _result_class(module: str, name: str) -> type:
    if module.startswith(_OWN_PACKAGES):
        found = getattr(import_module(module), name)
        if isinstance(found, type) and (issubclass(found, BaseModel) or dataclasses.is_dataclass(found)):
            return found
    raise ValueError(f"{module}.{name} is not a result")
