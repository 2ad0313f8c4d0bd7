"""Changes that need the server: to roles and to lists, which may be too long for an address."""

from typing import Any, Literal

from dash import Dash, Input, Output
from pydantic import BaseModel

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.options.recipe import Role
from pcascope.service.core import Service, UnknownTable
from pcascope.service.links import checked_options


class Edit(BaseModel):
    table: str
    query: dict[str, list[str]]
    options: dict[str, Any] = {}
    roles: dict[str, Role] = {}
    add: dict[str, list[str | int]] = {}
    remove: dict[str, list[str | int]] = {}
    toggle: dict[str, str | int] = {}
    entries: dict[str, dict[str, str]] = {}  # of lists whose items are KEY=TEXT; no text removes the item
    selection: Literal["exclude", "restore"] | None = None

    def values(self, before: Options) -> dict[str, object]:
        """Every option after the edit."""
        add, remove = dict(self.add), dict(self.remove)
        if self.selection:
            (add if self.selection == "exclude" else remove)["drop_rows"] = list(before.selected)
        for name, item in self.toggle.items():
            (remove if item in getattr(before, name) else add)[name] = [item]
        values = dict(before.with_roles(self.roles)) | self.options
        for name, items in add.items():
            values[name] = tuple(dict.fromkeys([*values[name], *items]))
        for name, items in remove.items():
            unwanted = set(items)
            values[name] = tuple(item for item in values[name] if item not in unwanted)
        for name, texts in self.entries.items():
            replaced = tuple(f"{key}=" for key in texts)
            others = [item for item in values[name] if not item.startswith(replaced)]
            values[name] = (*others, *(f"{key}={text}" for key, text in texts.items() if text))
        return values


def register(app: Dash, service: Service) -> None:
    @app.callback(Output("edited", "data"), Input("edit", "data"), prevent_initial_call=True)
    def apply(request: dict[str, Any]) -> dict[str, object]:
        edit = Edit.model_validate(request)
        try:
            before = service.parse_query(edit.table, edit.query)
            after = checked_options(edit.values(before), service.settings.limits)
            query = service.to_query(edit.table, after)
        except (InputError, UnknownTable) as error:
            return {"error": str(error), "ticket": request.get("ticket")}
        changed = [name for name, value in after if value != getattr(before, name)]
        return {"changes": {name: query.get(name) for name in changed}, "ticket": request.get("ticket")}
