"""The stage that fits the principal components."""

from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress
from pcascope.analysis.variables.ratings import PolychoricFit, polychoric_fit


@stage("fit", "Fitting the components", needs=[PREPARATION])
def FIT(analysis: Analysis, progress: Progress) -> Fit:
    prepared = analysis.get(PREPARATION).prepared
    if prepared.correlation == "polychoric":
        return polychoric_fit(prepared, progress)
    return fit_pca(prepared.matrix, progress)


def fitted(analysis: Analysis) -> tuple[Prepared, Fit]:
    """The matrix and its own PCA, as whatever tests or measures its rows needs them."""
    fit = analysis.get(FIT)
    return analysis.get(PREPARATION).prepared, fit.of_answers if isinstance(fit, PolychoricFit) else fit
