"""Every stage, by name."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from pcascope.analysis import pipeline
from pcascope.analysis.pipeline.stage import STAGES, Stage


def all_stages() -> dict[str, Stage[Any]]:
    """Importing a module registers its stages."""
    for module in iter_modules(pipeline.__path__, f"{pipeline.__name__}."):
        import_module(module.name)
    return STAGES
