"""Which files in a folder PCAscope wrote, so that a later run can tell them from the user's own."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

LEDGER = ".pcascope-written.json"

_CHECKSUMS = TypeAdapter(dict[str, str])


def note_written(folder: Path, names: Iterable[str]) -> None:
    checksums = {name: checksum(folder / name) for name in names}
    (folder / LEDGER).write_bytes(_CHECKSUMS.dump_json(checksums, indent=2))


def as_written(folder: Path, names: Iterable[str]) -> list[Path]:
    """Those of these files that the last run wrote, and that nobody has changed since."""
    try:
        checksums = _CHECKSUMS.validate_json((folder / LEDGER).read_bytes())
    except (FileNotFoundError, ValidationError):
        return []
    listed = (folder / name for name in names if name in checksums)
    files = (path for path in listed if path.is_file() and not path.is_symlink())
    return [path for path in files if checksum(path) == checksums[path.name]]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
