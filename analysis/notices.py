"""What an analysis tells its user besides numbers: notices, their remedies, and refusals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pcascope.analysis.options.recipe import Role


@dataclass(frozen=True)
class Remedy:
    """A one-click change: new values of options, and new roles of columns."""

    label: str
    options: dict[str, object] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    """A plain sentence. A warning says that the result may mislead until the user has looked."""

    text: str
    remedies: tuple[Remedy, ...] = ()
    level: Literal["info", "warning"] = "info"


class InputError(ValueError):
    """A table or a setting cannot be used as asked. The message is one line that names the cause."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.notice = Notice(message, remedies, "warning")


def listed(names: Sequence[str], most: int = 5) -> str:
    """Join names for a sentence: "a, b and c", or "a, b, c, d, e and 12 more"."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
