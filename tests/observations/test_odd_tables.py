"""Whatever the table and the recipe, every stage gives finite numbers or an InputError."""

from contextlib import suppress

import numpy as np
import pytest

from pcascope.analysis.design import Design
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.associations import associate
from pcascope.analysis.observations.clusters import find_clusters
from pcascope.analysis.observations.outliers import find_outliers
from pcascope.analysis.observations.projection import project
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import column_summaries
from tests.preparing.tables import fitted, table_of, with_gaps


def odd_table(rng):
    n = int(rng.choice([3, 4, 6, 15, 40]))
    makers = [
        lambda: rng.lognormal(size=n),
        lambda: rng.lognormal(size=n) * 10.0 ** rng.choice([-200, -9, 9, 200]),
        lambda: rng.poisson(rng.choice([0.1, 1, 500]), n) + rng.choice([0, 0, 1e15]),
        lambda: np.arange(n) * 1.0,
        lambda: np.eye(n)[0],
        lambda: np.full(n, rng.choice([0, 7, np.nan])),
    ]
    values = np.column_stack([rng.choice(makers)() for _ in range(rng.choice([2, 3, 6, 25]))])
    values = with_gaps(values, rng.choice([0, 0, 0.1, 0.5]))
    return table_of(values, kind=rng.choice(["a", "A", "b=c", None], n).tolist(), note=rng.integers(0, 3, n))


def odd_options(rng):
    return {
        "transform": str(rng.choice(["none", "none", "log", "logcpm", "sqrt", "clr", "normal", "snv"])),
        "scale": str(rng.choice(["unit", "unit", "none", "pareto"])),
        "missing": str(rng.choice(["mean", "median", "iterative", "drop"])),
        "top": rng.choice([None, None, 2, 4]),
        "encode": ("kind",) * int(rng.integers(2)),
        "pool_below": int(rng.integers(4)),
        "metadata": ("note",),
    }


def analyse(table, options):
    preparation, fit = fitted(table, **options)
    prepared = preparation.prepared
    projection = project(table, preparation, fit, 1)
    assert projection.matrix[prepared.rows] == pytest.approx(
        prepared.matrix, abs=1e-7 * np.abs(prepared.matrix).max()
    )
    design, scores = Design.of_independent(len(prepared.rows)), fit.scores(prepared.matrix, 2)
    for outliers in (find_outliers(prepared, fit, 1), projection.outliers):
        assert all(np.isfinite(each.p_values).all() for each in (outliers.t2, outliers.q) if each)
    assert np.isfinite(associate(table, Options(**options), prepared, scores, design).p_values).all()
    assert np.isfinite(find_clusters(prepared, fit, 1, design, method="ward").silhouettes).all()


@pytest.mark.filterwarnings("error")
def test_odd_tables():
    analysed = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        table = odd_table(rng)
        summaries = column_summaries(table)
        assert (summaries.histograms.sum(axis=1) + summaries.missing == len(table.cells)).all()
        with suppress(InputError):
            analyse(table, odd_options(rng))
            analysed += 1
    assert analysed > 50
