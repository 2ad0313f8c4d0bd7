"""The methods: how the groups were compared, outliers and clusters found, and a target predicted."""

from collections.abc import Iterator

from pcascope.analysis.groups.permanova import MOST_PAIRED_GROUPS, Comparison
from pcascope.analysis.notices import counted, listed
from pcascope.analysis.observations.outliers import Outliers
from pcascope.analysis.observations.prediction import Validation
from pcascope.analysis.options.view import BY_CLUSTER
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.groups import DIFFERENCES, GROUPS
from pcascope.analysis.pipeline.notices import has_target
from pcascope.analysis.pipeline.observations import CLUSTERS, OUTLIERS, PROJECTION, VALIDATION, observed
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.components.group_sentences import subject_noun
from pcascope.components.numbers import figures_of, p_text, score_text
from pcascope.components.sentences import allowing_for
from pcascope.exports.groups import has_groups

# Benjamini and Hochberg are among the references on the components.
REFERENCES: dict[str, str] = {
    "Anderson 2001": "Anderson MJ (2001) A new method for non-parametric multivariate analysis of variance. "
    "Austral Ecology 26, 32–46.",
    "Anderson 2006": "Anderson MJ (2006) Distance-based tests for homogeneity of multivariate dispersions. "
    "Biometrics 62, 245–253.",
    "Freedman and Lane 1983": "Freedman D, Lane D (1983) A nonstochastic interpretation of reported "
    "significance levels. Journal of Business and Economic Statistics 1, 292–298.",
    "Jackson 1991": "Jackson JE (1991) A User's Guide to Principal Components. Wiley, New York.",
    "Rousseeuw 1987": "Rousseeuw PJ (1987) Silhouettes: a graphical aid to the interpretation and validation "
    "of cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65.",
    "Smyth 2004": "Smyth GK (2004) Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3, 3.",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    if has_groups(analysis):
        yield from _comparison(analysis, analysis.get(GROUPS))
    options = analysis.options
    if outliers := if_possible(analysis, OUTLIERS):
        yield _outliers(outliers, options.alpha)
    if options.project and if_possible(analysis, PROJECTION):
        yield (
            "New observations were projected onto the components, and said to fit unless their T² or Q "
            f"(Jackson 1991) passed the limits for new observations, at a joint level of {options.alpha:g}."
        )
    if (options.clusters or options.colour == BY_CLUSTER) and (clusters := if_possible(analysis, CLUSTERS)):
        method = "k-means" if clusters.method == "kmeans" else "Ward's method"
        choice = (
            "as we chose" if options.clusters else "by silhouettes (Rousseeuw 1987) and a test of separation"
        )
        into = counted(clusters.count, "cluster")
        yield f"The retained scores were clustered by {method} into {into}, {choice}."
    if has_target(analysis) and (validation := if_possible(analysis, VALIDATION)):
        yield _prediction(analysis, validation)


def _outliers(found: Outliers, alpha: float) -> str:
    distances = "Hotelling's T² and the Q residual" if found.q else "Hotelling's T²"
    count = int(found.flagged(alpha).sum())
    marked = counted(count, "observation") if count else "no observation"
    kept = "; none was left out for that" if count else ""
    return (
        f"{distances} (Jackson 1991) marked {marked} as outlying at a false discovery rate of "
        f"{alpha:g}{kept}."
    )


def _prediction(analysis: Analysis, found: Validation) -> str:
    allowing = allowing_for(analysis.get(DESIGN))
    best, baseline = (score_text(each.score, found.metric) for each in (found.best, found.baseline))
    return (
        f"Predictions of “{found.target}” were cross-validated in {counted(found.folds, 'fold')}{allowing}, "
        "with the preparation and the PCA fitted inside each. The model chosen by these scores, a "
        f"{found.best.learner.name}, reached an {found.metric} of {best}, against {baseline} for a constant."
    )


def _comparison(analysis: Analysis, found: Comparison) -> Iterator[str]:
    test, removed = found.main, observed(analysis).removed
    chance, subject = test.chance, subject_noun(analysis.get(DESIGN))
    count = (
        f"all {chance.arrangements:,} arrangements"
        if chance.exact
        else f"{chance.arrangements:,} permutations"
    )
    of_what = {
        "rows": "of the observations",
        "within": f"of the observations within each {subject}",
        "between": f"of the means of each {subject}",
        "series": "of the series' waves among those of similar frequency, with random signs",
    }[test.shuffled]
    yield (
        f"The effect of “{test.name}” was tested by PERMANOVA (Anderson 2001) on the Euclidean distances "
        f"over all prepared variables, with {count} {of_what} (pseudo-F = {figures_of(test.f)} on "
        f"{test.freedom} and {test.error_freedom:,} degrees of freedom, R² = {test.r2:.3f}, "
        f"p = {p_text(chance.p)})."
    )
    if earlier := [*(removed.columns if removed else ()), *(term.name for term in found.terms[1:2])]:
        within = ", within the levels of the removed factor" * bool(
            removed and test.shuffled == "rows" and removed.codes.any()
        )
        yield (
            f"It was taken after {listed([f'“{name}”' for name in earlier])}, by permuting the residuals "
            f"of the model without it (Freedman and Lane 1983){within}."
        )
    for term in found.terms[1:]:
        numbers = f"pseudo-F = {figures_of(term.f)}, R² = {term.r2:.3f} and p = {p_text(term.chance.p)}"
        yield f"For “{term.name}”, {numbers}."
    if spread := found.dispersion:
        yield (
            "The groups' spreads were compared by their distances to the spatial median, adjusted for group "
            f"size (Anderson 2006; F = {figures_of(spread.f)}, p = {p_text(spread.p)})."
        )
    pairs = (
        "Pairs of groups were tested likewise, and the"
        if 2 < len(found.groups) <= MOST_PAIRED_GROUPS
        else "The"
    )
    kind = "a moderated F test (Smyth 2004)" if analysis.get(DIFFERENCES).moderated else "an F test"
    yield (
        f"{pairs} effect on each variable was tested by {kind} of the same model, with p-values adjusted "
        "for the false discovery rate (Benjamini and Hochberg 1995)."
    )
