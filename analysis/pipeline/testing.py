"""The stages that say how many components are real."""

import numpy as np

from pcascope.analysis import nulls, retention
from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress


def _permuted(analysis: Analysis, prepared: Prepared, fit: Fit, progress: Progress) -> nulls.PermutationTest:
    options = analysis.options
    return analysis.gather(
        len(nulls.plan_rounds(prepared, options.permutations)),
        lambda rounds, watch: nulls.draw_rounds(
            prepared, fit, rounds, permutations=options.permutations, seed=options.seed, progress=watch
        ),
        lambda draws: nulls.summarise(prepared, fit, np.concatenate(draws)),
        progress,
    )


@stage("permutation", "Shuffling the table", needs=[PREPARATION, FIT], reads=["permutations", "seed"])
def TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest:
    return _permuted(analysis, *fitted(analysis), progress)


@stage(
    "standardised", "Shuffling the standardised table", needs=[PREPARATION], reads=["permutations", "seed"]
)
def STANDARDISED_TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest | None:
    """Only where variables of very unequal variance may blind the test of the table as it is."""
    prepared = nulls.standardised(analysis.get(PREPARATION).prepared)
    return _permuted(analysis, prepared, fit_pca(prepared.matrix, progress), progress) if prepared else None


@stage("tiers", "Looking for weaker components", needs=[PREPARATION, FIT, TEST], reads=["seed"])
def TIERS(analysis: Analysis, progress: Progress) -> retention.Tiers:
    preparation, fit, test = analysis.get(PREPARATION), analysis.get(FIT), analysis.get(TEST)
    return retention.find_tiers(preparation, fit, test, seed=analysis.options.seed, progress=progress)


@stage("indices", "Measuring the correlations", needs=[PREPARATION, FIT, TEST], reads=["seed"])
def ADEQUACY(analysis: Analysis, progress: Progress) -> retention.Adequacy:
    return retention.adequacy(*fitted(analysis), analysis.get(TEST), seed=analysis.options.seed)


@stage("rules", "Applying the other rules", needs=[PREPARATION, FIT], reads=["seed"])
def RULES(analysis: Analysis, progress: Progress) -> retention.Rules:
    return retention.apply_rules(*fitted(analysis), seed=analysis.options.seed, progress=progress)


@stage("bootstrap", "Resampling the rows", needs=[PREPARATION, FIT], reads=["seed"])
def BOOTSTRAP(analysis: Analysis, progress: Progress) -> retention.Bootstrap:
    return retention.bootstrap(*fitted(analysis), seed=analysis.options.seed, progress=progress)
