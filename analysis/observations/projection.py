"""New rows on the components of the training table."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import Notice
from pcascope.analysis.observations.grouping import row_labels
from pcascope.analysis.observations.outliers import Outliers, judge_new_rows
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import Fit
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Table


@dataclass(frozen=True)
class Projection:
    """Every row of the new table, in its order."""

    matrix: Matrix  # prepared as the training rows were
    labels: tuple[str, ...]
    outliers: Outliers
    notices: tuple[Notice, ...]


def project(
    new: Table,
    preparation: Preparation,
    fit: Fit,
    kept: int,
    *,
    label: str | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Projection:
    """`label` is the training table's column of names. It also names the new rows, if they have it."""
    applied = preparation.model.apply(new)
    naming = Recipe(label=label if label in new.positions else None)
    return Projection(
        applied.matrix,
        tuple(row_labels(new, naming, np.arange(len(new.cells)))),
        judge_new_rows(applied.matrix, preparation.prepared, fit, kept, seed=seed, progress=progress),
        applied.notices,
    )
