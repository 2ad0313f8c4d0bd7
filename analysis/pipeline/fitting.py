"""The stage that fits the principal components."""

from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis, stage
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress


@stage("fit", "Fitting the components", needs=[PREPARATION])
def FIT(analysis: Analysis, progress: Progress) -> Fit:
    return fit_pca(analysis.get(PREPARATION).prepared.matrix, progress)


def fitted(analysis: Analysis) -> tuple[Prepared, Fit]:
    return analysis.get(PREPARATION).prepared, analysis.get(FIT)
