"""Results that a table may not allow, or that --quick skips."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

from pcascope.analysis.notices import InputError, Notice
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.reading import NEW_TABLE
from pcascope.analysis.pipeline.stage import Analysis, Pending, Stage, UnavailableError
from pcascope.analysis.pipeline.testing import STANDARDISED_TEST, TEST
from pcascope.analysis.table import Source

T = TypeVar("T")


def _with_their_needs(*stages: Stage[Any]) -> set[Stage[Any]]:
    return set(stages).union(*(_with_their_needs(*stage.needs) for stage in stages))


_EARLY = _with_their_needs(NEW_TABLE, DESIGN, TEST, STANDARDISED_TEST)


class Skipped(Pending):
    """A result that will not come."""


@dataclass
class Quick(Analysis):
    """An analysis that ends with the permutation test."""

    whole: Analysis

    def __post_init__(self) -> None:
        options = self.whole.options
        if options.rotation != "none":  # it needs the number kept, and the other three mean its components
            self.whole = self.whole.under(options.changed(rotation="none", flip=(), name=(), index=None))
        self.name, self.options, self.limits = self.whole.name, self.whole.options, self.whole.limits

    def get(self, stage: Stage[T]) -> T:
        if stage not in _EARLY:
            raise Skipped(stage, None)
        return self.whole.get(stage)

    def source(self, reference: str | None = None) -> Source:
        return self.whole.source(reference)

    def under(self, options: Options) -> Self:
        return type(self)(self.whole.under(options))


def if_possible(analysis: Analysis, stage: Stage[T]) -> T | None:
    """The stage's result for the components kept, if there is one."""
    try:
        return (with_number_kept(analysis) if "keep" in stage.depends else analysis).get(stage)
    except InputError as error:
        lasting(error)
    except Skipped:
        pass
    return None


def lasting(error: InputError) -> Notice:
    """What the table does not allow. A fault of the server is raised again; it is no reason for a gap."""
    if isinstance(error, UnavailableError):
        raise error
    return error.notice
