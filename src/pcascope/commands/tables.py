"""`pcascope tables`: what a server has stored, for the person who runs it."""

import re
from collections.abc import Sequence

from pcascope.analysis.notices import InputError
from pcascope.service.store import TABLE_ID, Store, UnknownTable


def list_tables(store: Store) -> None:
    records = store.records()
    if not records:
        print(f"There are no tables in {store.root}.")
        return
    print(f"{'Id':32}  {'Uploaded (UTC)':16}  {'MB':>9}  Name")
    for record in records:
        print(f"{record.id}  {record.created:%Y-%m-%d %H:%M}  {record.size / 1e6:9,.2f}  {record.shown_name}")


def delete_tables(store: Store, named: Sequence[str]) -> None:
    """Each by its id or a link. Nothing is deleted unless all are found."""
    folders = {}
    for text in named:
        found = re.search(TABLE_ID, text)
        try:
            folder = store.find(found[0] if found else text)
        except UnknownTable:
            raise InputError(f"{store.root} holds no table “{text}”. Nothing was deleted.") from None
        folders[folder.path] = folder
    for folder in folders.values():
        store.remove(folder, "deleted")
        print(f"Deleted {folder.record.shown_name}.")
