"""Principal component analysis, with the tests that say what is real.

    result = pcascope.analyze(frame)

Each name is imported when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pcascope.analysis.notices import InputError
    from pcascope.library.dashboard import show
    from pcascope.library.estimator import PCA
    from pcascope.library.result import Result, analyze, load

__all__ = ["PCA", "InputError", "Result", "analyze", "load", "show"]

_MODULES = {
    "InputError": "analysis.notices",
    "PCA": "library.estimator",
    "Result": "library.result",
    "analyze": "library.result",
    "load": "library.result",
    "show": "library.dashboard",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'pcascope' has no attribute '{name}'")
        return getattr(import_module(f"pcascope.{_MODULES[name]}"), name)
