"""The stages that say how many components are real."""

import numpy as np

from pcascope.analysis import nulls, retention
from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress


def _permuted(analysis: Analysis, prepared: Prepared, fit: Fit, progress: Progress) -> nulls.PermutationTest:
    options, design = analysis.options, analysis.get(DESIGN)
    if not prepared.has_rows and not prepared.sample_size:
        return nulls.untested(fit)
    return analysis.gather(
        len(nulls.plan_rounds(prepared, options.permutations, design)),
        lambda rounds, watch: nulls.draw_rounds(
            prepared,
            fit,
            rounds,
            permutations=options.permutations,
            seed=options.seed,
            design=design,
            progress=watch,
        ),
        lambda draws: nulls.summarise(prepared, fit, np.concatenate(draws)),
        progress,
    )


@stage("permutation", "Shuffling the table", needs=[DESIGN, PREPARATION, FIT], reads=["permutations", "seed"])
def TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest:
    return _permuted(analysis, analysis.get(PREPARATION).prepared, analysis.get(FIT), progress)


@stage(
    "standardised",
    "Shuffling the standardised table",
    needs=[DESIGN, PREPARATION],
    reads=["permutations", "seed"],
)
def STANDARDISED_TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest | None:
    """Only where variables of very unequal variance may blind the test of the table as it is."""
    prepared = nulls.standardised(analysis.get(PREPARATION).prepared)
    return _permuted(analysis, prepared, fit_pca(prepared.matrix, progress), progress) if prepared else None


@stage("tiers", "Looking for weaker components", needs=[DESIGN, PREPARATION, FIT, TEST], reads=["seed"])
def TIERS(analysis: Analysis, progress: Progress) -> retention.Tiers:
    preparation, fit, test = analysis.get(PREPARATION), fitted(analysis)[1], analysis.get(TEST)
    seed, design = analysis.options.seed, analysis.get(DESIGN)
    return retention.find_tiers(preparation, fit, test, seed=seed, design=design, progress=progress)


@stage("indices", "Measuring the correlations", needs=[DESIGN, PREPARATION, FIT, TEST], reads=["seed"])
def ADEQUACY(analysis: Analysis, progress: Progress) -> retention.Adequacy:
    prepared, fit, test = analysis.get(PREPARATION).prepared, analysis.get(FIT), analysis.get(TEST)
    return retention.adequacy(prepared, fit, test, seed=analysis.options.seed, design=analysis.get(DESIGN))


@stage("rules", "Applying the other rules", needs=[DESIGN, PREPARATION, FIT], reads=["seed"])
def RULES(analysis: Analysis, progress: Progress) -> retention.Rules:
    prepared, fit, design = analysis.get(PREPARATION).prepared, analysis.get(FIT), analysis.get(DESIGN)
    return retention.apply_rules(prepared, fit, seed=analysis.options.seed, design=design, progress=progress)


@stage("bootstrap", "Resampling the rows", needs=[DESIGN, PREPARATION, FIT], reads=["seed"])
def BOOTSTRAP(analysis: Analysis, progress: Progress) -> retention.Bootstrap:
    seed, design = analysis.options.seed, analysis.get(DESIGN)
    return retention.bootstrap(*fitted(analysis), seed=seed, design=design, progress=progress)
