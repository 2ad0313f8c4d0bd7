"""The one model of an analysis's settings. Links, the command line and cache keys all come from it."""

from collections.abc import Mapping
from typing import Self

from pcascope.analysis.options.components import ComponentOptions
from pcascope.analysis.options.inference import Sampling, Thresholds
from pcascope.analysis.options.observations import ObservationOptions
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.options.view import View

# Options whose value is another file: a path on the command line, an attachment's id in a link.
FILE_OPTIONS = ("samples", "project")

_LIST_OF_ROLE = {"variable": "include", "category": "encode", "metadata": "metadata", "ignored": "exclude"}


class Options(View, ObservationOptions, ComponentOptions, Thresholds, Sampling, Recipe, ReadOptions):
    def changed(self, **values: object) -> Self:
        """A validated copy with other values."""
        return self.model_validate({**dict(self), **values})

    def with_roles(self, roles: Mapping[str, Role]) -> Self:
        """A copy in which the named columns have these roles, and no other."""
        values: dict[str, object] = {
            option: (
                *(name for name in getattr(self, option) if name not in roles),
                *(name for name, given in roles.items() if given == role),
            )
            for role, option in _LIST_OF_ROLE.items()
        }
        for option in ("label", "target"):
            held = getattr(self, option)
            chosen = (name for name, given in roles.items() if given == option)
            values[option] = next(chosen, None if held in roles else held)
        return self.changed(**values)


# The options that may change a number. The others only say what is shown.
SETTINGS = tuple(name for name in Options.model_fields if name not in View.model_fields)
