"""The methods: which components were kept, and how they were described."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.pipeline.components import VARIABLE_TESTS, components_of
from pcascope.analysis.pipeline.counting import count_by, kaiser_stands_in, number_kept, with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.scoring import has_scales, scales_of, wants_scales
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import ADEQUACY
from pcascope.analysis.variables.description import leading_components
from pcascope.analysis.variables.ratings import PolychoricFit
from pcascope.analysis.variables.rotation import PROMAX_POWER
from pcascope.components.numbers import with_minus

REFERENCES: dict[str, str] = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995) Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, "
    "289–300.",
    "Bartlett 1950": "Bartlett MS (1950) Tests of significance in factor analysis. British Journal of "
    "Statistical Psychology 3, 77–85.",
    "Cronbach 1951": "Cronbach LJ (1951) Coefficient alpha and the internal structure of tests. "
    "Psychometrika 16, 297–334.",
    "Hendrickson and White 1964": "Hendrickson AE, White PO (1964) Promax: a quick method for rotation to "
    "oblique simple structure. British Journal of Statistical Psychology 17, 65–70.",
    "Jennrich and Sampson 1966": "Jennrich RI, Sampson PF (1966) Rotation for simple loadings. "
    "Psychometrika 31, 313–323.",
    "Kaiser and Rice 1974": "Kaiser HF, Rice J (1974) Little Jiffy, Mark IV. Educational and Psychological "
    "Measurement 34, 111–117.",
    "Olsson 1979": "Olsson U (1979) Maximum likelihood estimation of the polychoric correlation coefficient. "
    "Psychometrika 44, 443–460.",
    "Kaiser 1958": "Kaiser HF (1958) The varimax criterion for analytic rotation in factor analysis. "
    "Psychometrika 23, 187–200.",
}
_ROTATIONS = {
    "varimax": "varimax with Kaiser normalisation (Kaiser 1958)",
    "oblimin": "direct oblimin (γ = 0, without Kaiser normalisation; Jennrich and Sampson 1966)",
    "promax": f"promax (power {PROMAX_POWER}; Hendrickson and White 1964)",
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
    for topic in (_polychoric, _adequacy, _retained, _set_by_user, _variable_tests, _scales, _index):
        yield from topic(analysis)


def _polychoric(analysis: Analysis) -> Iterator[str]:
    if not isinstance(fit := analysis.get(FIT), PolychoricFit):
        return
    yield (
        "The components are those of the polychoric correlations, estimated in two steps from the rows that "
        "answered both items (Olsson 1979), as were those of every shuffled table. Scores apply their "
        "weights to the standardised answers."
    )
    if fit.repair:
        yield (
            "The matrix was not positive definite, so its negative eigenvalues were set to zero and it was "
            f"rescaled to a unit diagonal; no correlation changed by more than {max(fit.repair, 0.001):.3f}."
        )


def _adequacy(analysis: Analysis) -> Iterator[str]:
    """Papers on questionnaires, rotations and indices are expected to give these."""
    options, of_which = analysis.options, ""
    if not (wants_scales(analysis) or options.rotation != "none" or options.index):
        return
    found = if_possible(analysis, ADEQUACY)
    if found and (kmo := found.values["kmo"]) is not None:
        yield f"The Kaiser–Meyer–Olkin measure of sampling adequacy was {kmo:.2f} (Kaiser and Rice 1974)."
    if options.correlation == "polychoric":  # these are too noisy for its χ²
        found = if_possible(analysis.under(options.changed(correlation="pearson")), ADEQUACY)
        of_which = ", on the Pearson correlations of the answers,"
    if found and (p_value := found.bartlett_p_value) is not None:
        count = len(analysis.get(FIT).variances)
        yield (
            f"Bartlett's test of sphericity{of_which} gave χ²({count * (count - 1) // 2}) = "
            f"{found.values['bartlett']:,.1f}, {'p < 0.001' if p_value < 0.001 else f'p = {p_value:.3f}'} "
            "(Bartlett 1950)."
        )


def _retained(analysis: Analysis) -> Iterator[str]:
    options, count = analysis.options, number_kept(analysis)
    held = f"{counted(count, 'component')} ({analysis.get(FIT).explained[:count].sum():.1%} of the variance)"
    if isinstance(options.keep, int):
        yield f"We chose to retain {held}."
    elif kaiser_stands_in(analysis):
        yield f"Without a sample size nothing could be tested, so we retained {held} by Kaiser's rule."
    else:
        rule = _RULES[options.keep].format(variance=100 * options.variance)
        found = count_by(analysis, options.keep).now(options)
        if not found:
            outcome = "gave no answer" if found is None else "kept none"
            yield f"Our rule for retaining components ({rule}) {outcome}, so we describe {held}."
        else:
            yield f"We retained {held}, {'namely' if options.keep in ('clear', 'weaker') else 'by'} {rule}."


def _set_by_user(analysis: Analysis) -> Iterator[str]:
    components = components_of(analysis)
    if components.rotated:
        yield f"They were rotated by {_ROTATIONS[components.rotation.method]}, and their scores standardised."
    if components.rotation.oblique:
        between = components.correlations[np.triu_indices(components.rotated, 1)]
        span = f"{between[0]:.2f}" if len(between) == 1 else f"{between.min():.2f} to {between.max():.2f}"
        yield f"Loadings are pattern coefficients; the rotated components correlated at {with_minus(span)}."
    else:
        yield "Loadings are correlations between variables and components."
    if flipped := [components.codes[at] for at in np.flatnonzero(components.signs < 0)]:
        yield f"We reversed the sign of {listed(flipped, len(flipped))}, which is arbitrary."
    pairs = zip(components.codes, components.titles, strict=True)
    if named := [f"{code} “{title}”" for code, title in pairs if title != code]:
        yield f"We named {listed(named, len(named))}."


def _variable_tests(analysis: Analysis) -> Iterator[str]:
    if (tests := if_possible(analysis, VARIABLE_TESTS)) and tests.version != "undefined":
        kind = "an F test" if tests.version == "exact" else "a test robust to unequal noise"
        if not analysis.get(DESIGN).independent:
            kind = "a robust score test on independent contrasts of the dependent rows"
        yield (
            f"Each variable was tested against {leading_components(number_kept(analysis))} of the other "
            f"columns by {kind}, with the false discovery rate held at {analysis.options.alpha:g} "
            "(Benjamini and Hochberg 1995)."
        )


def _scales(analysis: Analysis) -> Iterator[str]:
    if not has_scales(analysis) or not (scales := scales_of(with_number_kept(analysis))):
        return
    titles, names = components_of(analysis).titles, analysis.get(PREPARATION).prepared.variables
    yield (
        "Each item was assigned to the component on which it loaded most, if that loading was at least "
        f"{analysis.options.cutoff:g} in size, and a scale's score is the mean of its answered items."
    )
    if keyed := [names[at] for scale in scales.values() for at in scale.items[scale.reversed].tolist()]:
        yield f"We reverse-keyed {listed(keyed, len(keyed))}."
    alphas = [
        f"{scale.alpha:.2f} for {titles[at]} ({len(scale.items)} items)"
        for at, scale in scales.items()
        if len(scale.items) > 1
    ]
    if alphas:
        yield f"Cronbach's α, from the answers as given (Cronbach 1951), was {listed(alphas, len(alphas))}."


def _index(analysis: Analysis) -> Iterator[str]:
    options, components = analysis.options, components_of(analysis)
    if options.index and options.index <= len(components) and analysis.get(PREPARATION).prepared.has_rows:
        yield (
            f"The scores of {components.titles[options.index - 1]} served as an index. We rescaled them "
            f"linearly to run from 0 to 100, ranked the observations from the highest, and cut them at "
            f"quantiles into {options.index_groups} groups, numbered from the lowest."
        )
