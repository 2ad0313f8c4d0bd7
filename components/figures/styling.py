"""Applies the user's names, font and sizes. Every figure of every panel passes through here."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from pcascope.analysis.options.figure_style import USUAL_FONT_SIZE, FigureStyle, entries
from pcascope.components.figures.palette import GroupName
from pcascope.components.figures.text import TITLE_LENGTH, Name, Names, literal, told_apart
from pcascope.components.figures.theme import FONT_FAMILIES, TEMPLATE
from pcascope.components.live import Lookup, Rows
from pcascope.components.slots import Figure, Picked, Spec

_MOST_LISTED = 150
_COMPONENT = re.compile(r"([PR]C)?\d{1,3}")  # components are named on the Variables tab


def styled_slots(slots: Mapping[str, object], style: FigureStyle) -> dict[str, object]:
    return {name: styled(slot, style) if isinstance(slot, Figure) else slot for name, slot in slots.items()}


def styled(figure: Figure, style: FigureStyle) -> Figure:
    if figure.choices:  # taken from another panel
        return figure
    return _sized(_named(_with_labels_of_traces(figure), style), style)


def new_name(name: str, renamed: Mapping[str, str]) -> str:
    """A dummy, "column: level", follows its column."""
    column, colon, level = name.partition(": ")
    return renamed.get(name) or renamed.get(column, column) + colon + level


def _with_labels_of_traces(figure: Figure) -> Figure:
    """A trace of points brings the labels of the rows that the user has named."""
    labels, data = [], []
    for trace in figure.data:
        if isinstance(trace, dict) and "named_rows" in trace:
            trace = dict(trace)
            labels.append(trace.pop("named_rows"))
        data.append(trace)
    return replace(figure, data=data, labels=[*labels, *figure.labels])


def _whole_title(key: str, node: Any) -> Any:
    if key == "title" and isinstance(node, dict) and type(name := node.get("text")) is Name:
        return node | {"text": Name(name.whole, TITLE_LENGTH, is_column=name.is_column)}
    return node


def _named(figure: Figure, style: FigureStyle) -> Figure:
    found: list[Name] = []

    def collect(_: str, node: Any) -> Any:
        if isinstance(node, Name):
            found.append(node)
        return node

    figure = _mapped(figure, _whole_title)
    _mapped(figure, collect)
    renamed = entries(style.rename)

    def whole(name: Name) -> str:
        return new_name(name.whole, renamed) if name.is_column else name.whole

    by_length = defaultdict(set)
    for name in found:
        by_length[name.most].add(whole(name))
    forms = {most: told_apart(names, most) for most, names in by_length.items()}
    chosen = set(renamed.values())  # these are as long as the user wants them

    def written(name: Name) -> str:
        text = whole(name)
        return literal(text if text in chosen else forms[name.most][text])

    columns = {name.whole: name for name in found if name.is_column}
    editable = [name for name in columns if not _COMPONENT.fullmatch(name)][:_MOST_LISTED]
    groups = {name.group.key: asdict(name.group) for name in found if isinstance(name, GroupName)}
    prefix = f"{figure.title}:"
    choices = {
        "groups": list(groups.values()),
        "names": [{"name": name, "renamed": renamed.get(name, "")} for name in editable],
        # Pairs, since users' names must not become keys that the browser's resolver reads.
        "unshortened": [(written(name), whole(name)) for name in columns.values() if "…" in written(name)],
        "arrow_labels": list(entries(style.arrow_label).items()),
        "shifts": [
            (key.removeprefix(prefix), [int(pixels) for pixels in shift.split(",")])
            for key, shift in entries(style.label_shift).items()
            if key.startswith(prefix)
        ],
    }
    plain = _mapped(figure, lambda _, node: written(node) if isinstance(node, Name) else node)
    return replace(plain, choices=choices)


def _sized(figure: Figure, style: FigureStyle) -> Figure:
    growth = style.font_size / USUAL_FONT_SIZE
    if (style.font, growth, style.point_size) == ("arial", 1, 1):
        return figure

    def resized(key: str, node: Any) -> Any:
        if key == "margin":
            return {side: growth * pixels for side, pixels in node.items()}
        if key.endswith("font") and "family" in node:
            node = node | {"family": FONT_FAMILIES[style.font]}
        if key.endswith("font") and "size" in node:
            return node | {"size": growth * node["size"]}
        if key == "marker" and "size" in node:
            return node | {"size": style.point_size * node["size"]}
        return node

    height = figure.height and round(figure.height * max(growth, 1))
    whole = replace(figure, layout=figure.layout | {"template": TEMPLATE}, height=height)
    return _mapped(whole, lambda key, node: resized(key, node) if isinstance(node, dict) else node)


def _mapped(figure: Figure, change: Callable[[str, Any], Any]) -> Figure:
    """A copy in which `change` has had each part, innermost first, with the key that it stands under."""

    def walk(node: Any, key: str) -> Any:
        match node:
            case dict():
                node = {name: walk(value, name) for name, value in node.items()}
            case list() | tuple() if set(map(type, node)) != {str}:  # plain texts may be very many
                node = [walk(item, "") for item in node]
            case Names():
                names = [walk(part, key) for part in node.parts]
                return node if all(isinstance(name, Name) for name in names) else ", ".join(names)
            case Lookup():
                values = [walk(value, key) for value in node.values]
                return replace(node, values=values, current=walk(node.current, key))
            case Rows():
                return replace(node, columns=walk(dict(node.columns), ""))
            case Picked():
                return replace(node, rows=walk(node.rows, ""))
        return change(key, node)

    parts: Spec = {part.name: walk(getattr(figure, part.name), "") for part in fields(figure)}
    return Figure(**parts)
