"""A saved analysis: one zip file with the data, attachments, guesses and options. See docs/storage.md."""

import io
import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, Field, ValidationError

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.table import Guesses, Source
from pcascope.service.files import MEGABYTE, REFERENCE, digest
from pcascope.service.formats import FORMAT, options_in_format

SUFFIX = ".pcascope"
DATA = "data"  # the member that is the table; the others are named as the file options name them

_MANIFEST = "pcascope-analysis.json"
_LARGEST_MANIFEST = 50 * MEGABYTE
_FIRST_NAME_AT = 30  # in a zip file's first header


class TooLargeError(InputError):
    """Past the upload limit or the quota."""


@dataclass(frozen=True)
class Member:
    source: Source
    guesses: Guesses | None = None


class _File(BaseModel):
    name: str
    guesses: Guesses | None


class _Manifest(BaseModel):
    format: int = Field(ge=1, le=FORMAT)
    options: dict[str, object]
    files: dict[Annotated[str, Field(pattern=f"^({DATA}|{REFERENCE})$")], _File] = Field(
        max_length=1 + len(FILE_OPTIONS)
    )


class _Outbox(io.RawIOBase):
    """Collects what zipfile writes, so that it can be sent on at once."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def write_saved(options: Options, members: Mapping[str, Member]) -> Iterator[bytes]:
    """The file's bytes. `members` holds DATA, and the file that each file option's value names."""
    # A file option may hold a path of this computer, which must not travel.
    names = {key: key if re.fullmatch(f"{DATA}|{REFERENCE}", key) else digest(key) for key in members}
    options = options.changed(
        **{name: names[key] for name in FILE_OPTIONS if (key := getattr(options, name))}
    )
    files = {names[key]: _File(name=one.source.name, guesses=one.guesses) for key, one in members.items()}
    manifest = _Manifest(format=FORMAT, options=options.model_dump(exclude_defaults=True), files=files)

    outbox = _Outbox()
    with ZipFile(outbox, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        for key, member in members.items():
            with (
                member.source.path.open("rb") as file,
                archive.open(names[key], "w", force_zip64=True) as packed,
            ):
                while chunk := file.read(MEGABYTE):
                    packed.write(chunk)
                    yield outbox.take()
    yield outbox.take()


def is_saved(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_FIRST_NAME_AT + len(_MANIFEST))
    return head.startswith(b"PK") and head[_FIRST_NAME_AT:] == _MANIFEST.encode()


def read_saved(
    path: Path, folder: Path, limits: Limits, check_room: Callable[[int], None] = lambda size: None
) -> tuple[Options, dict[str, Member]]:
    """Unpack into a folder. `check_room` is given each member's size first, and may refuse it."""
    try:
        with ZipFile(path) as archive:
            with _opened(archive, _MANIFEST) as file:
                manifest = _Manifest.model_validate_json(file.read(_LARGEST_MANIFEST))
            options = options_in_format(manifest.format, manifest.options, limits)
            members = {}
            for key in dict.fromkeys([DATA, *manifest.files]):
                size = archive.getinfo(key).file_size  # zipfile reads no further than this
                check_upload_limit(size, limits)
                check_room(size)
                with _opened(archive, key) as packed, (folder / key).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                about = manifest.files[key]
                members[key] = Member(Source(folder / key, about.name), about.guesses)
            return options, members
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValidationError, zlib.error):
        raise InputError("This saved analysis is damaged, or was saved by a newer PCAscope.") from None


def check_upload_limit(size: int, limits: Limits) -> None:
    if size > limits.max_upload_mb * MEGABYTE:
        raise TooLargeError(
            f"The file is larger than the limit of {limits.max_upload_mb:,} MB (PCASCOPE_MAX_UPLOAD_MB)."
        )


def _opened(archive: ZipFile, name: str) -> IO[bytes]:
    info = archive.getinfo(name)
    # zipfile bounds the memory of no other compression, and cannot read what is encrypted.
    if info.compress_type != ZIP_DEFLATED or info.flag_bits & 1 or info.header_offset < 0:
        raise BadZipFile(name)
    return archive.open(info)
