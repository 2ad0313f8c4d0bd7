"""How long computations report how far they are, and get stopped."""

from collections.abc import Callable

# Called with the fraction done. It raises to cancel the computation.
Progress = Callable[[float], None]


def unwatched(fraction: float) -> None:
    """The progress of a computation that nobody follows."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """For a part of the work, which takes the whole from one fraction to another."""
    return lambda done: progress(start + done * (end - start))
