"""A saved analysis: one zip file with the data, attachments, guesses and options."""

import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated, Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, Field, ValidationError

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.analysis.table import Guesses
from pcascope.service.links import checked_options
from pcascope.service.settings import MEGABYTE
from pcascope.service.store import FORMAT, REFERENCE, Store, TableFolder

SUFFIX = ".pcascope"

_MANIFEST = "pcascope-analysis.json"
_LARGEST_MANIFEST = 50 * MEGABYTE
_FIRST_NAME_AT = 30  # in a zip file's first header

# "data" for the table, or else an attachment's reference.
_Member = Annotated[str, Field(pattern=f"^(data|{REFERENCE})$")]


class _File(BaseModel):
    name: str
    guesses: Guesses | None


class _Manifest(BaseModel):
    format: Literal[1]
    options: dict[str, object]
    files: dict[_Member, _File] = Field(max_length=1 + len(FILE_OPTIONS))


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


def pack(folder: TableFolder, options: Options) -> Iterator[bytes]:
    """The file's bytes. Only the attachments that these options use go in."""
    references = [None, *filter(None, (getattr(options, name) for name in FILE_OPTIONS))]
    sources = {reference or "data": folder.source(reference) for reference in references}
    files = {
        member: _File(name=source.name, guesses=folder.guesses(options, _reference(member)))
        for member, source in sources.items()
    }
    manifest = _Manifest(format=FORMAT, options=options.model_dump(exclude_defaults=True), files=files)
    return _zipped(manifest, {member: source.path for member, source in sources.items()})


def take_in(
    store: Store, name: str, stream: IO[bytes], announced: int | None = None, owner: str | None = None
) -> tuple[str, Options]:
    """Store a table or a saved analysis. Returns its id and the options to open it with."""
    options = Options()
    with store.draft() as draft:
        upload = draft.path / "data"
        store.receive(stream, upload, announced)
        if _is_saved(upload):
            archive = upload.rename(draft.path / "archive")
            name, options = _unpack(archive, store, draft)
            archive.unlink()
        return store.publish(draft, name, owner), options


def _reference(member: str) -> str | None:
    return None if member == "data" else member


def _zipped(manifest: _Manifest, paths: dict[str, Path]) -> Iterator[bytes]:
    outbox = _Outbox()
    with ZipFile(outbox, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        for member, path in paths.items():
            with path.open("rb") as file, archive.open(member, "w", force_zip64=True) as packed:
                while chunk := file.read(MEGABYTE):
                    packed.write(chunk)
                    yield outbox.take()
    yield outbox.take()


def _is_saved(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_FIRST_NAME_AT + len(_MANIFEST))
    return head.startswith(b"PK") and head[_FIRST_NAME_AT:] == _MANIFEST.encode()


def _unpack(path: Path, store: Store, draft: TableFolder) -> tuple[str, Options]:
    try:
        with ZipFile(path) as archive:
            with _member(archive, _MANIFEST) as file:
                manifest = _Manifest.model_validate_json(file.read(_LARGEST_MANIFEST))
            options = checked_options(manifest.options, store.settings.limits)
            for member, about in manifest.files.items():
                with _member(archive, member) as file:
                    store.receive(file, draft.path / member, archive.getinfo(member).file_size)
                if member != "data":
                    draft.attach(member, about.name, draft.path / member)
                if about.guesses:
                    draft.keep_guesses(options, _reference(member), about.guesses)
            return manifest.files["data"].name, options
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValidationError, zlib.error):
        raise InputError("This saved analysis is damaged, or was saved by a newer PCAscope.") from None


def _member(archive: ZipFile, name: str) -> IO[bytes]:
    info = archive.getinfo(name)
    # zipfile bounds the memory of no other compression, and cannot read what is encrypted.
    if info.compress_type != ZIP_DEFLATED or info.flag_bits & 1 or info.header_offset < 0:
        raise BadZipFile(name)
    return archive.open(info)
