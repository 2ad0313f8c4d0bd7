"""Every panel, by name."""

from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from pcascope import views
from pcascope.views.tracking import PANELS, Panel


@cache
def all_panels() -> dict[str, Panel]:
    """Importing a module registers its panels."""
    for module in walk_packages(views.__path__, f"{views.__name__}."):
        import_module(module.name)
    return PANELS
