"""Between the store and a saved analysis."""

from collections.abc import Iterator
from typing import IO

from pcascope.analysis.options import FILE_OPTIONS, Options
from pcascope.service.archive import DATA, Member, is_saved, read_saved, write_saved
from pcascope.service.files import sync_file
from pcascope.service.store import Store, TableFolder


def pack(folder: TableFolder, options: Options) -> Iterator[bytes]:
    """The file's bytes. Only the attachments that these options use go in."""
    references = [None, *filter(None, (getattr(options, name) for name in FILE_OPTIONS))]
    members = {
        reference or DATA: Member(folder.source(reference), folder.guesses(options, reference))
        for reference in references
    }
    return write_saved(options, members)


def take_in(
    store: Store, name: str, stream: IO[bytes], announced: int | None = None, owner: str | None = None
) -> tuple[str, Options]:
    """Store a table or a saved analysis. Returns its id and the options to open it with."""
    options = Options()
    with store.draft() as draft:
        store.receive(stream, draft.path / DATA, announced)
        if is_saved(draft.path / DATA):
            name, options = _unpack(store, draft)
        return store.publish(draft, name, owner), options


def _unpack(store: Store, draft: TableFolder) -> tuple[str, Options]:
    """Replace the draft's data by what it holds. Returns the table's name, and the options."""
    archive = (draft.path / DATA).rename(draft.path / "archive")
    options, members = read_saved(archive, draft.path, store.settings.limits, store.check_room)
    archive.unlink()
    for key, member in members.items():
        reference = None if key == DATA else key
        sync_file(member.source.path)
        if reference:
            draft.attach(reference, member.source.name, member.source.path)
        if member.guesses:
            draft.keep_guesses(options, reference, member.guesses)
    return members[DATA].source.name, options
