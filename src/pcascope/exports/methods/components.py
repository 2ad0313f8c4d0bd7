"""The methods: which components were kept, and how they were described."""

from collections.abc import Iterator

from pcascope.analysis.notices import counted
from pcascope.analysis.pipeline.components import VARIABLE_TESTS
from pcascope.analysis.pipeline.counting import count_by, number_kept
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.stage import Analysis

REFERENCES: dict[str, str] = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995) Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, "
    "289–300.",
    "Kaiser 1958": "Kaiser HF (1958) The varimax criterion for analytic rotation in factor analysis. "
    "Psychometrika 23, 187–200.",
}
_RULES = {
    "clear": "the components that passed both tests",
    "weaker": "the components that passed both tests, and the weaker ones",
    "permutation": "the permutation test",
    "variance": "a target of {variance:g}% of the variance",
    "kaiser": "Kaiser's rule",
    "bootstrap_kaiser": "Kaiser's rule, applied to the lower end of 95% bootstrap intervals",
    "elbow": "the elbow of the scree plot",
    "broken_stick": "the broken-stick model",
    "map": "Velicer's minimum average partial correlation",
    "bartlett": "Bartlett's test of the remaining eigenvalues",
    "information": "the information dimension",
    "cross_validation": "cross-validation",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    options, count = analysis.options, number_kept(analysis)
    held = f"{counted(count, 'component')} ({analysis.get(FIT).explained[:count].sum():.1%} of the variance)"
    if isinstance(options.keep, int):
        yield f"We chose to retain {held}."
    else:
        rule = _RULES[options.keep].format(variance=100 * options.variance)
        found = count_by(analysis, options.keep).now(options)
        if not found:
            outcome = "gave no answer" if found is None else "kept none"
            yield f"Our rule for retaining components ({rule}) {outcome}, so we describe {held}."
        else:
            yield f"We retained {held}, {'namely' if options.keep in ('clear', 'weaker') else 'by'} {rule}."
    if options.rotation == "varimax" and count > 1:
        yield "Their loadings were rotated by varimax with Kaiser normalisation (Kaiser 1958)."
    yield "Loadings are correlations between variables and components."
    if (tests := if_possible(analysis, VARIABLE_TESTS)) and tests.version != "undefined":
        kind = "an F test" if tests.version == "exact" else "a test robust to unequal noise"
        yield (
            f"Each variable was tested against the first {counted(count, 'component')} of the other columns "
            f"by {kind}, with the false discovery rate held at {options.alpha:g} "
            "(Benjamini and Hochberg 1995)."
        )
