"""What options stored in an earlier format mean today. docs/storage.md describes each format."""

from collections.abc import Mapping
from functools import cache

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.options.checking import checked_options

FORMAT = 2

# Links and saved analyses hold only what differs from the defaults, so each format keeps its own. These are
# the values that give what its defaults gave, where today's do not.
_FORMER_DEFAULTS: dict[int, dict[str, object]] = {
    1: {"missing": "mean", "arrows": 30, "measure": "loadings"},
}

# Format 1 mirrored an axis of the plot. Each of its switches, with the axis's option and that one's default.
MIRRORS = {"flip_x": ("x", 1), "flip_y": ("y", 2)}


@cache
def defaults_of(format_: int) -> Options:
    return Options.model_validate(_FORMER_DEFAULTS.get(format_, {}))


def options_in_format(format_: int, values: Mapping[str, object], limits: Limits) -> Options:
    """The options that these values stand for, in a link or a saved analysis of that format."""
    current = {name: value for name, value in values.items() if name not in MIRRORS}
    mirrored = [
        values.get(axis, default)
        for switch, (axis, default) in MIRRORS.items()
        if str(values.get(switch)).lower() in ("true", "t", "yes", "y", "on", "1")
    ]
    # With a rotation, `flip` would reach the rotated loadings, which the plot never showed.
    if mirrored and values.get("rotation", "none") == "none":
        current.setdefault("flip", mirrored)
    return checked_options(_FORMER_DEFAULTS.get(format_, {}) | current, limits)


def differences(options: Options, format_: int) -> dict[str, object]:
    """What a link or a file name of that format holds of these options."""
    defaults = defaults_of(format_).model_dump()
    return {name: value for name, value in options.model_dump().items() if value != defaults[name]}
