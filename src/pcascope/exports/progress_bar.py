"""A bar on standard error for each stage that takes a while, in a terminal or a notebook."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from pcascope.analysis.progress import Progress

_SILENT_SECONDS = 1.5
_FORMAT = "{desc}: {percentage:3.0f}% {bar} {remaining} left"


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # or tqdm leaves a thread running


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    with _Bar(desc=doing, total=1, bar_format=_FORMAT, delay=_SILENT_SECONDS, leave=False, miniters=0) as bar:

        def report(fraction: float) -> None:
            bar.update(min(fraction, 1) - bar.n)

        yield report
