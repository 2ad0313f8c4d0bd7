"""Turns what panels return into the JSON that assets/figures/resolve.js reads."""

import base64
import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import fields

import numpy as np
from dash.development.base_component import Component
from numpy.typing import NDArray

from pcascope.components.live import Ink, Lookup, Rows, Significant
from pcascope.components.slots import Control, Figure, Grid, GridColumn, Picked, Shown, Spec

_BLOB_LENGTH = 200


class Packer:
    """Long arrays travel apart, named by content, and only if the browser does not hold them yet."""

    def __init__(self, held: Collection[str] = ()) -> None:
        self._held = held
        self.blobs: dict[str, object] = {}

    def slot(self, value: object) -> object:
        match value:
            case Figure():
                return {"figure": self.pack({part.name: getattr(value, part.name) for part in fields(value)})}
            case Grid(columns, rows):
                return self.pack({"columnDefs": [_column_definition(c) for c in columns], "rowData": rows})
            case Shown(visible):
                return {"hidden": not visible}
            case Control(current, None):
                return {"value": current}
            case Control(current, choices, searched) if choices is not None:
                options = Rows({"value": list(choices), "label": list(choices.values())})
                return {"value": current, "options": self.pack(options), "searched": searched}
        return {"children": self.pack(value)}

    def pack(self, node: object) -> object:
        match node:
            case Ink(name):
                return {"$ink": name}
            case Lookup(by, breaks, values):
                return {"$lookup": by, "breaks": breaks, "values": [self.pack(value) for value in values]}
            case Rows(columns, by, key):
                return {"$rows": self.pack(columns), "by": by, "key": key}
            case Picked(rows, positions):
                return {"$picked": self.pack(rows), "positions": self.pack(positions)}
            case Significant(p_values):
                return {"$significant": self.pack(p_values)}
            case Component():
                return self.pack(node.to_plotly_json())  # type: ignore[no-untyped-call]
            case np.ndarray():
                return self._numbers(node)
            case np.generic():
                return node.item()
            case Mapping():
                return {key: self.pack(value) for key, value in node.items()}
            case list() | tuple() if len(node) > _BLOB_LENGTH and set(map(type, node)) == {str}:
                return self._blob(json.dumps(node).encode(), node)
            case list() | tuple():
                return [self.pack(item) for item in node]
        return node

    def _numbers(self, array: NDArray[np.generic]) -> object:
        if array.size <= _BLOB_LENGTH or array.ndim > 1:
            return array.tolist()
        kind = "<f4" if array.dtype.kind == "f" else "<i4"
        content = array.astype(kind).tobytes()
        return self._blob(
            kind.encode() + content, {"dtype": kind, "bdata": base64.b64encode(content).decode()}
        )

    def _blob(self, content: bytes, payload: object) -> Spec:
        name = hashlib.sha256(content).hexdigest()[:16]
        self.blobs[name] = None if name in self._held else payload
        return {"$blob": name}


def _column_definition(column: GridColumn) -> Spec:
    definition: Spec = {"field": column.field, "headerName": column.title, "headerTooltip": column.title}
    if column.number_format:
        formatted = f"params.value == null ? '' : d3.format('{column.number_format}')(params.value)"
        definition |= {"type": "rightAligned", "valueFormatter": {"function": formatted}}
    return definition | (column.extra or {})
