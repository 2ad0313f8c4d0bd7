"""What must last: uploads, and the little that links need beside them. See docs/storage.md."""

import errno
import itertools
import json
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.table import Guesses, Source
from pcascope.service.archive import TooLargeError, check_upload_limit
from pcascope.service.files import (
    MEGABYTE,
    REFERENCE,
    digest,
    discard,
    files_under,
    lock,
    patiently,
    replacing,
    sync_folder,
    write_durably,
)
from pcascope.service.formats import FORMAT, differences
from pcascope.service.settings import Settings

TABLE_ID = "[0-9a-f]{32}"
DISK_FULL = "The server's disk is full. Nothing stored is lost; try again once its host has made room."
MOST_ATTACHMENTS = 200


class UnknownTable(Exception):  # noqa: N818 - reads as what the page says
    def __init__(self, fate: str | None = None) -> None:
        sentences = {
            "deleted": "This table was deleted by the person who uploaded it, or by the server's host.",
            "expired": "This table has expired, and was removed from the server.",
            None: "This server has no table at this address. Check that the whole link was copied.",
        }
        super().__init__(sentences[fate])
        self.status = 410 if fate else 404


class Record(BaseModel, frozen=True):
    id: str
    name: str
    size: int
    created: AwareDatetime
    owner: str | None  # a digest of the uploader's cookie
    title: str | None = None  # the owner's name for the table; readers and exports go by the file's
    format: int = 1  # whose defaults its links leave out; the first format did not say
    expires: AwareDatetime | None = None  # follows the server's setting, and is not stored

    @property
    def shown_name(self) -> str:
        return self.title or self.name


@dataclass(frozen=True)
class TableFolder:
    """One table's files. The folder's name is a digest, so that no path in a log gives a link away."""

    path: Path

    @cached_property
    def record(self) -> Record:
        return Record.model_validate_json((self.path / "record.json").read_bytes())

    @property
    def format(self) -> int:
        return self.record.format

    def exists(self) -> bool:
        return (self.path / "record.json").exists()

    def source(self, reference: str | None = None) -> Source:
        if reference is None:
            return Source(self.path / "data", self.record.name)
        about = self._referred("attachments", reference, "an attached file")
        return Source(about.with_suffix(""), json.loads(about.read_bytes())["name"])

    def keep_record(self, record: Record) -> None:
        with replacing(self.path / "record.json") as file:
            file.write(record.model_dump_json(exclude={"expires"}).encode())

    def attach(self, reference: str, name: str, upload: Path) -> None:
        path = self.path / "attachments" / reference
        path.parent.mkdir(exist_ok=True)
        patiently(lambda: upload.replace(path))
        write_durably(path.with_suffix(".json"), json.dumps({"name": plain_name(name)}))

    def guesses(self, options: Options, reference: str | None) -> Guesses | None:
        path = self._guesses_path(options, reference)
        return Guesses.model_validate_json(path.read_bytes()) if path.exists() else None

    def keep_guesses(self, options: Options, reference: str | None, guesses: Guesses) -> None:
        write_durably(self._guesses_path(options, reference), guesses.model_dump_json())

    def stored_list(self, reference: str) -> list[str]:
        values: list[str] = json.loads(self._referred("lists", reference, "a stored list").read_bytes())
        return values

    def _guesses_path(self, options: Options, reference: str | None) -> Path:
        # Without the defaults, so that an option added later leaves the name as it is.
        changed = differences(options, self.format)
        reading = {name: value for name, value in changed.items() if name in ReadOptions.model_fields}
        return self.path / "guesses" / f"{digest([reference, reading])}.json"

    def _referred(self, kind: str, reference: str, what: str) -> Path:
        path = self.path / kind / f"{reference}.json"
        if not (re.fullmatch(REFERENCE, reference) and path.exists()):
            raise InputError(f"The link refers to {what} that this table does not have.")
        return path


class Draft(TableFolder):
    """A table that has no record yet."""

    @property
    def format(self) -> int:
        return FORMAT


def plain_name(name: str) -> str:
    """A file's name without its folders or control characters. It is only ever shown."""
    last = re.split(r"[/\\]", name)[-1]
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", last).strip()[-200:] or "table"


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _remove_draft(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    discard(path.with_suffix(".lock"))


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.root = settings.data_dir
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker = self.root / "format"
        found = patiently(marker.read_text).strip() if marker.exists() else "1"
        if found not in map(str, range(1, FORMAT + 1)):
            raise InputError(f"{self.root} holds data in format {found}, which needs a newer PCAscope.")
        if found != str(FORMAT):  # each table keeps its format, but an older release would misread new ones
            write_durably(marker, f"{FORMAT}\n")
        for name in ("tables", "owners", "gone", "incoming", "cache"):
            (self.root / name).mkdir(mode=0o700, exist_ok=True)

    def folder(self, name: str) -> TableFolder:
        return TableFolder(self.root / "tables" / name)

    def find(self, table_id: str) -> TableFolder:
        folder = self.folder(digest(table_id))
        try:
            expired = self._has_expired(folder)
        except FileNotFoundError:
            grave = self.root / "gone" / folder.path.name
            fate = next((f for f in ("deleted", "expired") if grave.with_suffix(f".{f}").exists()), None)
            raise UnknownTable(fate) from None
        if expired:
            raise UnknownTable("expired")
        return folder

    def record(self, table_id: str) -> Record:
        record = self.find(table_id).record
        return record.model_copy(update={"expires": self._expiry(record)})

    def records(self, owner: str | None = None) -> list[Record]:
        """Of one owner or of all, newest first."""
        records = []
        for entry in (self.root / "owners" / owner if owner else self.root / "tables").glob("*"):
            with suppress(FileNotFoundError, UnknownTable):
                records.append(self.record(self.folder(entry.name).record.id))
        return sorted(records, key=lambda record: record.created, reverse=True)

    @contextmanager
    def draft(self) -> Iterator[TableFolder]:
        """A folder that no link reaches, and that vanishes unless it is published."""
        path = self.root / "incoming" / secrets.token_hex(8)
        try:
            with lock(path.with_suffix(".lock"), wait=True):  # shows that its writer lives
                path.mkdir()
                yield Draft(path)
        finally:
            _remove_draft(path)

    def receive(self, stream: IO[bytes], path: Path, announced: int | None = None) -> None:
        """Copy a stream to disk, and refuse it as soon as it is known to be too large."""
        room = self._room()
        self._check_size(announced or 0, room)
        with replacing(path) as file:
            while chunk := stream.read(MEGABYTE):
                self._check_size(file.tell() + len(chunk), room)
                file.write(chunk)
            if announced is not None and file.tell() < announced:
                raise InputError("The upload was cut short. Please send the file again.")
            if not file.tell():
                raise InputError("The file is empty.")
            if file.tell() > MEGABYTE:  # other uploads may have taken the room meanwhile
                self.check_room(0)

    def check_room(self, size: int) -> None:
        self._check_size(size, self._room())

    def publish(self, draft: TableFolder, name: str, owner: str | None) -> str:
        name, size = plain_name(name), (draft.path / "data").stat().st_size
        table_id = secrets.token_hex(16)
        record = Record(
            id=table_id,
            name=name,
            size=size,
            created=datetime.now(UTC),
            owner=owner,
            title=self._distinct_title(name, owner) if owner else None,
            format=FORMAT,
        )
        draft.keep_record(record)
        folder = self.folder(digest(table_id))
        if owner:
            write_durably(self.root / "owners" / owner / folder.path.name, "")
        patiently(lambda: draft.path.rename(folder.path))
        sync_folder(folder.path.parent)
        return table_id

    def attach(self, folder: TableFolder, name: str, stream: IO[bytes], announced: int | None) -> str:
        if len(list(folder.path.glob("attachments/*.json"))) >= MOST_ATTACHMENTS:
            raise TooLargeError(
                f"A table takes at most {MOST_ATTACHMENTS} attached files. To attach more, download the "
                "saved analysis and upload that."
            )
        reference = secrets.token_hex(12)
        with self.draft() as draft:
            self.receive(stream, draft.path / "data", announced)
            folder.attach(reference, name, draft.path / "data")
        return reference

    def keep_list(self, folder: TableFolder, values: Sequence[str]) -> str:
        reference = digest(values)
        path = folder.path / "lists" / f"{reference}.json"
        if not path.exists():
            text = json.dumps(values)
            self.check_room(len(text))
            write_durably(path, text)
        return reference

    def remove(self, folder: TableFolder, fate: Literal["deleted", "expired"]) -> None:
        """Needs no free space: the record, emptied, becomes the mark that the table is gone."""
        name, owner = folder.path.name, folder.record.owner
        grave = self.root / "gone" / f"{name}.{fate}"
        patiently(lambda: (folder.path / "record.json").replace(grave))
        grave.write_bytes(b"")
        if owner:
            discard(self.root / "owners" / owner / name)
        self.clear_away(name)

    def clear_away(self, name: str) -> None:
        """Remove whatever is left of a table that is gone."""
        for parent in ("tables", "cache"):
            shutil.rmtree(self.root / parent / name, ignore_errors=True)

    def sweep(self) -> None:
        """Remove expired tables, and what a killed process left half written or half removed."""
        for grave in (self.root / "gone").iterdir():
            self.clear_away(grave.stem)
        self._remove_dead_drafts()
        if self.settings.expiry_days:
            for path in (self.root / "tables").iterdir():
                with suppress(FileNotFoundError):
                    if self._has_expired(folder := TableFolder(path)):
                        self.remove(folder, "expired")

    def _distinct_title(self, name: str, owner: str) -> str | None:
        """A second upload of one name is shown as "name (2)"."""
        taken = {record.shown_name for record in self.records(owner)}
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        return next(title for title in numbered if title not in taken) if name in taken else None

    def _remove_dead_drafts(self) -> None:
        for path in (self.root / "incoming").iterdir():
            if path.is_dir():
                with suppress(PermissionError), lock(path.with_suffix(".lock"), wait=False) as unattended:
                    if unattended:
                        _remove_draft(path)

    def _expiry(self, record: Record) -> datetime | None:
        days = self.settings.expiry_days
        return record.created + timedelta(days) if days else None

    def _has_expired(self, folder: TableFolder) -> bool:
        expiry = self._expiry(folder.record)
        return expiry is not None and expiry <= datetime.now(UTC)

    def _room(self) -> int:
        self._remove_dead_drafts()
        sizes = (s.st_size for name in ("tables", "incoming") for _, s in files_under(self.root / name))
        return self.settings.quota_mb * MEGABYTE - sum(sizes)

    def _check_size(self, size: int, room: int) -> None:
        check_upload_limit(size, self.settings.limits)
        if size > room:
            raise TooLargeError(
                f"This does not fit in the server's {self.settings.quota_mb:,} MB of storage "
                "(PCASCOPE_QUOTA_MB). Delete a table, or ask its host for more."
            )
