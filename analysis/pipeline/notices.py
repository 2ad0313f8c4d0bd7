"""The notices of an analysis, in the order in which they arise."""

from collections.abc import Iterator
from contextlib import suppress

from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.nulls import PermutationTest
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import VALIDATION
from pcascope.analysis.pipeline.optional import Quick, Skipped, lasting
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import STANDARDISED_TEST, TEST, TIERS
from pcascope.analysis.preparing.roles import resolve_roles
from pcascope.analysis.variables.ratings import PolychoricFit


def main_notices(analysis: Analysis, *, quick: bool = False) -> Iterator[Notice]:
    """Lazy, so that the early ones can be shown while a later stage is pending or has failed."""
    yield from analysis.get(TABLE).notices
    yield from analysis.get(PREPARATION).notices
    if (fit := analysis.get(FIT)).truncated:
        yield Notice(
            f"The table is large in both directions, so only its first {len(fit.eigenvalues)} components "
            f"were computed. They hold {fit.explained.sum():.1%} of the variance."
        )
    if isinstance(fit, PolychoricFit):
        yield from fit.notices
    yield from analysis.get(DESIGN).notices
    if not quick:
        yield from analysis.get(TIERS).notices


def hidden_count(test: PermutationTest, standardised: PermutationTest, alpha: float) -> int:
    """The count at unit variance where it is the larger one. Otherwise nothing was hidden, and it is 0."""
    count = standardised.count(alpha)
    return count if count > test.count(alpha) else 0


def standardised_notice(count: int) -> Notice:
    return Notice(
        "A few variables hold most of the variance, and can hide the others from the test. "
        f"At unit variance, shuffling finds {counted(count, 'component')}.",
        (Remedy("Scale to unit variance", {"scale": "unit"}),),
    )


def has_target(analysis: Analysis) -> bool:
    return "target" in resolve_roles(analysis.get(TABLE), analysis.options).values()


def standardised_count(analysis: Analysis) -> int | None:
    test = analysis.get(STANDARDISED_TEST)
    return test.count(analysis.options.alpha) if test else None


def all_notices(analysis: Analysis) -> Iterator[Notice]:
    yield from main_notices(analysis, quick=isinstance(analysis, Quick))
    standardised = analysis.get(STANDARDISED_TEST)
    if standardised and (count := hidden_count(analysis.get(TEST), standardised, analysis.options.alpha)):
        yield standardised_notice(count)
    try:
        if analysis.options.project:
            yield from analysis.get(PREPARATION).model.apply(analysis.get(NEW_TABLE)).notices
        if has_target(analysis):
            with suppress(Skipped):
                yield from with_number_kept(analysis).get(VALIDATION).notices
    except InputError as error:
        yield lasting(error)
