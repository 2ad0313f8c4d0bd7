"""Archives. They are unpacked in memory, so that no copy of a table can be left behind."""

import bz2
import errno
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, listed
from pcascope.analysis.reading.refusals import too_large

Content = Path | bytes
Waiting = Callable[[], None]

ZIP = b"PK\x03\x04"
MEGABYTE = 1_000_000
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DOCUMENT_PARTS = {"word/document.xml": "a Word document", "Index/Document.iwa": "an Apple Numbers document"}
# By the name that pandas has for it: how the file starts, and what opens it.
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[Path], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh\d1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
}


@dataclass(frozen=True)
class Unpacked:
    content: Content
    compression: str | None = None  # as pandas names it
    alone: bool = True  # the archive holds nothing else


def as_stream(content: Content) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def as_bytes(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def pieces_of(content: Content) -> Iterator[bytes]:
    """So small that the file costs no memory. None ends between the two bytes of a Windows line ending."""
    with as_stream(content) as stream:
        while piece := stream.read(1 << 18):
            yield piece + stream.readline() if piece.endswith(b"\r") else piece


def start_of(content: Content) -> bytes:
    with as_stream(content) as stream:
        return stream.read(1 << 16)  # ARFF may start with pages of comments


def unpacked(path: Path, limits: Limits, waiting: Waiting) -> Unpacked:
    if path.stat().st_size > limits.max_upload_mb * MEGABYTE:
        raise too_large(limits, "The file is")
    start = start_of(path)
    try:
        for name, (mark, opener) in _COMPRESSIONS.items():
            if re.match(mark, start):
                with opener(path) as packed:
                    return Unpacked(_expanded(packed, limits, waiting), name)
        return _out_of_zip(path, limits, waiting) if start.startswith(ZIP) else Unpacked(path)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError) as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):  # a fault of the disk, not the file
            raise
        raise InputError("The archive or workbook is damaged or incomplete. Save it again.") from error
    except RuntimeError as error:  # how zipfile reports a password or a rare compression method
        raise InputError("The archive has a password or an unusual compression. Unpack it first.") from error


def _out_of_zip(path: Path, limits: Limits, waiting: Waiting) -> Unpacked:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if _WORKBOOK_PARTS.intersection(names):
            return Unpacked(path)
        for part in _DOCUMENT_PARTS.keys() & names:
            raise InputError(f"The file is {_DOCUMENT_PARTS[part]}. Save its table as CSV or Excel.")
        # macOS adds hidden companions to every archive.
        files = [name for name in names if name[-1:] != "/" and not PurePosixPath(name).name.startswith(".")]
        if len(files) != 1:
            held = f"{len(files):,} files ({listed(files)})" if files else "no file"
            raise InputError(f"The archive holds {held}. It must hold exactly one table.")
        if archive.getinfo(files[0]).file_size > limits.max_upload_mb * MEGABYTE:
            raise too_large(limits)
        with archive.open(files[0]) as member:
            return Unpacked(_expanded(member, limits, waiting), "zip", alone=len(names) == 1)


def _expanded(packed: IO[bytes], limits: Limits, waiting: Waiting) -> bytes:
    """The size is counted first, so that a file past the limit costs no memory."""
    size = 0
    while piece := packed.read(MEGABYTE):
        waiting()
        size += len(piece)
        if size > limits.max_upload_mb * MEGABYTE:
            raise too_large(limits)
    packed.seek(0)
    return packed.read(size)
