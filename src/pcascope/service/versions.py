"""Named versions of a table's analysis. Each is a link's query, with a name and a note."""

import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import AwareDatetime, BaseModel

from pcascope.analysis.notices import InputError
from pcascope.service.archive import TooLargeError
from pcascope.service.files import REFERENCE, patiently, write_durably
from pcascope.service.links import Query
from pcascope.service.store import TableFolder

MOST_VERSIONS = 200


class Version(BaseModel, frozen=True):
    id: str
    name: str
    note: str
    created: AwareDatetime
    query: Query


def versions_of(folder: TableFolder) -> list[Version]:
    """Newest first."""
    found = []
    for path in folder.path.glob("versions/*.json"):
        with suppress(FileNotFoundError):  # deleted just now
            found.append(Version.model_validate_json(path.read_bytes()))
    return sorted(found, key=lambda version: version.created, reverse=True)


def keep_version(folder: TableFolder, name: str, note: str, query: Query) -> None:
    kept = versions_of(folder)
    if not name:
        raise InputError("Give the version a name.")
    if name.casefold() in {version.name.casefold() for version in kept}:
        raise InputError(
            f"There is a version named “{name}” already. Choose another name, or delete that one."
        )
    if len(kept) >= MOST_VERSIONS:
        raise TooLargeError(f"A table keeps at most {MOST_VERSIONS} versions. Delete one first.")
    version = Version(id=secrets.token_hex(12), name=name, note=note, created=datetime.now(UTC), query=query)
    write_durably(folder.path / "versions" / f"{version.id}.json", version.model_dump_json())


def remove_version(folder: TableFolder, version_id: str) -> None:
    if re.fullmatch(REFERENCE, version_id):
        patiently(lambda: (folder.path / "versions" / f"{version_id}.json").unlink(missing_ok=True))
