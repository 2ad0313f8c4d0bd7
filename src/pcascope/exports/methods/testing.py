"""The methods: how the components were tested."""

from collections.abc import Iterator

from pcascope.analysis.notices import counted
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS

REFERENCES: dict[str, str] = {
    "Buja and Eyuboglu 1992": "Buja A, Eyuboglu N (1992) Remarks on parallel analysis. Multivariate "
    "Behavioral Research 27, 509–540.",
    "Vieira 2012": "Vieira VMNCS (2012) Permutation tests to estimate significances on Principal Components "
    "Analysis. Computational Ecology and Software 2, 103–123.",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    options, test, prepared = analysis.options, analysis.get(TEST), analysis.get(PREPARATION).prepared
    if (fit := analysis.get(FIT)).truncated:
        yield f"Only the first {len(fit.eigenvalues)} components were computed."
    yield (
        f"We compared each eigenvalue with that of the same rank in {test.permutations:,} tables whose "
        f"columns were shuffled independently (seed {options.seed}; Buja and Eyuboglu 1992; Vieira 2012), "
        f"and counted components up to the first with p > {options.alpha:g}. This gave "
        f"{counted(test.count(options.alpha), 'significant component')}."
    )
    if prepared.mean_filled is not None:
        yield "The tests used the mean-filled table, since other fillings add correlation."
    if prepared.row_centred:
        yield "The rows of each shuffled table were centred again."
    if tiers := if_possible(analysis, TIERS):
        clear, weaker = tiers.counts(options.alpha)
        further = f", and the sequential test alone found {counted(weaker, 'further, weaker component')}"
        yield (
            "A second, sequential test compared each component with the noise left by those before it (this "
            f"procedure is PCAscope's own and is not published). Of the components, {clear or 'none'} passed "
            f"both tests{further * (weaker > 0)}."
        )
        if artefacts := analysis.get(PREPARATION).artefacts:
            cases = counted(len(artefacts), "case")
            yield f"The sequential test left out near-duplicate columns, totals and extreme rows ({cases})."
