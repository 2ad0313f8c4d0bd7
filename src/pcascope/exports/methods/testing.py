"""The methods: how the components were tested."""

from collections.abc import Iterator

from pcascope.analysis.design import Design
from pcascope.analysis.notices import counted, listed
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.analysis.prepared import Prepared

REFERENCES: dict[str, str] = {
    "Aitchison 1982": "Aitchison J (1982) The statistical analysis of compositional data. Journal of the "
    "Royal Statistical Society B 44, 139–177.",
    "Buja and Eyuboglu 1992": "Buja A, Eyuboglu N (1992) Remarks on parallel analysis. Multivariate "
    "Behavioral Research 27, 509–540.",
    "Ebisuzaki 1997": "Ebisuzaki W (1997) A method to estimate the statistical significance of a correlation "
    "when the data are serially correlated. Journal of Climate 10, 2147–2153.",
    "Horn 1965": "Horn JL (1965) A rationale and test for the number of factors in factor analysis. "
    "Psychometrika 30, 179–185.",
    "Vieira 2012": "Vieira VMNCS (2012) Permutation tests to estimate significances on Principal Components "
    "Analysis. Computational Ecology and Software 2, 103–123.",
    "Wagner and Dray 2015": "Wagner HH, Dray S (2015) Generating spatially constrained null models for "
    "irregularly spaced data using Moran spectral randomization methods. Methods in Ecology and Evolution 6, "
    "1169–1178.",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    options, test, design = analysis.options, analysis.get(TEST), analysis.get(DESIGN)
    prepared = analysis.get(PREPARATION).prepared
    if (fit := analysis.get(FIT)).truncated:
        yield f"Only the first {len(fit.eigenvalues)} components were computed."
    if not test.permutations:
        yield "The components were not tested, since the sample size was not known."
        return
    tables = "tables whose columns were " + ("shuffled" if design.independent else "randomised")
    tables, sources = f"{tables} independently", "Buja and Eyuboglu 1992; Vieira 2012"
    if not prepared.has_rows:
        tables, sources = f"random tables of {len(prepared.matrix):,} rows", "Horn 1965"
    yield (
        f"We compared each eigenvalue with that of the same rank in {test.permutations:,} {tables} "
        f"(parallel analysis; seed {options.seed}; {sources}), "
        f"and counted components up to the first with p > {options.alpha:g}. This gave "
        f"{counted(test.count(options.alpha), 'significant component')}."
    )
    if len(test.draws) < test.permutations:
        yield f"Components that had clearly failed after the first {len(test.draws)} were tested no further."
    yield from _design(design, guessed=not (options.rows or options.subject or options.time))
    yield from _preparation(prepared)
    yield from _tiers(analysis)


def _design(design: Design, *, guessed: bool) -> Iterator[str]:
    if design.independent:
        return
    how = ", as inferred from the table" * guessed
    means = "contrasts between the series' means and " * (len(design.lengths) > 1)
    parts, kept = f"{means}orthonormal waves in time", "autocorrelation"
    if design.rows == "repeated":
        parts, kept = "orthonormal contrasts between and within subjects", "variance between and within them"
    yield (
        f"To allow for {design.allowance}{how}, each column was expressed as {parts}, whose signs were "
        f"flipped at random, which keeps its {kept} (after Ebisuzaki 1997; Wagner and Dray 2015)."
    )


def _preparation(prepared: Prepared) -> Iterator[str]:
    origin = prepared.origin
    if prepared.mean_filled is not None and prepared.correlation != "polychoric":
        yield "The tests used the mean-filled table, since other fillings add correlation."
    if prepared.row_centred:
        yield "The rows of each shuffled table were centred again."
    if origin and origin.closures:
        yield (
            "Parts of a fixed total were randomised as log-ratios (Aitchison 1982) with their variances "
            "restored, and each row was then closed to its total again."
        )
    repeated = {
        "the treatment of the spectra": origin and origin.steps,
        "the ranking": origin and origin.ranked,
        f"the removal of {listed(prepared.removed.columns) if prepared.removed else ''}": prepared.removed,
        "the estimation of polychoric correlations": prepared.correlation == "polychoric",
    }
    if steps := [step for step, taken in repeated.items() if taken]:
        yield f"Each random table underwent {listed(steps)}, as the real one did."


def _tiers(analysis: Analysis) -> Iterator[str]:
    tiers = if_possible(analysis, TIERS)
    if not tiers or not tiers.sequential:
        return
    clear, weaker = tiers.counts(analysis.options.alpha)
    further = f", and the sequential test alone found {counted(weaker, 'further, weaker component')}"
    yield (
        "A second, sequential test compared each component with the noise left by those before it (this "
        f"procedure is PCAscope's own and is not published). Of the components, {clear or 'none'} passed "
        f"both tests{further * (weaker > 0)}."
    )
    preparation = analysis.get(PREPARATION)
    kinds = {"redundant column": preparation.redundant, "extreme row": preparation.wild_rows}
    if left_out := [counted(len(found), kind) for kind, found in kinds.items() if found]:
        yield f"The sequential test left out {listed(left_out)}."
