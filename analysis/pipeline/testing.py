"""The stages that say how many components are real."""

from dataclasses import replace

from pcascope.analysis import nulls, retention
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT, fitted
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.progress import Progress


def _gathered(analysis: Analysis, rounds: nulls.Rounds, progress: Progress) -> nulls.PermutationTest:
    return analysis.gather(len(rounds.sizes), rounds.draw, rounds.summary, progress)


def pilot_draws(analysis: Analysis) -> int:
    """0 unless the table is large both ways."""
    prepared = analysis.get(PREPARATION).prepared
    return nulls.pilot_draws(prepared, analysis.options.permutations) if prepared.can_be_tested else 0


@stage("first_look", "Shuffling the table", needs=[DESIGN, PREPARATION, FIT], reads=["seed"])
def FIRST_LOOK(analysis: Analysis, progress: Progress) -> nulls.FirstLook:
    prepared, fit, design = analysis.get(PREPARATION).prepared, analysis.get(FIT), analysis.get(DESIGN)
    return nulls.first_look(prepared, fit, analysis.options.seed, design)


@stage(
    "pilot", "Shuffling the table", needs=[DESIGN, PREPARATION, FIRST_LOOK], reads=["permutations", "seed"]
)
def PILOT(analysis: Analysis, progress: Progress) -> nulls.PermutationTest | None:
    if not (draws := pilot_draws(analysis)):
        return None
    prepared, observed = analysis.get(PREPARATION).prepared, analysis.get(FIRST_LOOK).observed
    rounds = nulls.Rounds(prepared, observed, draws, analysis.options.seed, analysis.get(DESIGN))
    return _gathered(analysis, rounds, progress)


@stage(
    "permutation",
    "Shuffling the table",
    needs=[DESIGN, PREPARATION, FIT, PILOT],
    reads=["permutations", "seed"],
)
def TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest:
    prepared, fit, options = analysis.get(PREPARATION).prepared, analysis.get(FIT), analysis.options
    if not prepared.can_be_tested:
        return nulls.untested(fit)
    design, pilot = analysis.get(DESIGN), analysis.get(PILOT)
    observed = pilot.observed if pilot else nulls.observed_eigenvalues(prepared, fit)
    rounds = nulls.Rounds(prepared, observed, options.permutations, options.seed, design, pilot)
    return _gathered(analysis, rounds, progress)


@stage(
    "standardised",
    "Shuffling the standardised table",
    needs=[DESIGN, PREPARATION],
    reads=["permutations", "seed"],
)
def STANDARDISED_TEST(analysis: Analysis, progress: Progress) -> nulls.PermutationTest | None:
    """Only where variables of very unequal variance may blind the test of the table as it is."""
    prepared, options = nulls.standardised(analysis.get(PREPARATION).prepared), analysis.options
    if not prepared or not prepared.can_be_tested:
        return None
    return nulls.permutation_test(
        prepared,
        fit_pca(prepared.matrix, progress),
        permutations=options.permutations,
        seed=options.seed,
        design=analysis.get(DESIGN),
        progress=progress,
    )


def _tiers(analysis: Analysis, test: nulls.PermutationTest, progress: Progress) -> retention.Tiers:
    preparation, fit = analysis.get(PREPARATION), fitted(analysis)[1]
    seed, design = analysis.options.seed, analysis.get(DESIGN)
    return retention.find_tiers(preparation, fit, test, seed=seed, design=design, progress=progress)


@stage(
    "pilot_tiers", "Looking for weaker components", needs=[DESIGN, PREPARATION, FIT, PILOT], reads=["seed"]
)
def PILOT_TIERS(analysis: Analysis, progress: Progress) -> retention.Tiers | None:
    """For every component that the whole test may yet pass, so that the verdict need not wait for it."""
    pilot = analysis.get(PILOT)
    return _tiers(analysis, replace(pilot, p_values=pilot.p_low), progress) if pilot else None


@stage(
    "tiers",
    "Looking for weaker components",
    needs=[DESIGN, PREPARATION, FIT, TEST, PILOT_TIERS],
    reads=["seed"],
)
def TIERS(analysis: Analysis, progress: Progress) -> retention.Tiers:
    early, test = analysis.get(PILOT_TIERS), analysis.get(TEST)
    return early.given(test) if early else _tiers(analysis, test, progress)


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
