"""Files that hold a correlation or covariance matrix."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import fitted
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.preparing import PREPARATION
from tests.preparing.tables import factor_data, notice_about

FRAME = pd.DataFrame(factor_data(80, 5), columns=list("abcde"))


@pytest.fixture
def analysed(tmp_path):
    def analyse(matrix, **options):
        matrix.to_csv(path := tmp_path / "matrix.csv")
        return LocalAnalysis(path, Options(**options), Limits())

    return analyse


@pytest.mark.parametrize(
    ("given", "options", "expected"),
    [
        (FRAME.corr(), {}, FRAME.corr()),
        (FRAME.corr(), {"sample_size": 80, "exclude": ("b",)}, FRAME.drop(columns="b").corr()),
        (FRAME.cov(), {"scale": "none"}, FRAME.cov()),
        (FRAME.cov(), {}, FRAME.corr()),
    ],
)
def test_the_components_are_the_matrixs_own(analysed, given, options, expected):
    prepared, fit = fitted(analysed(given, **options))
    eigenvalues, axes = np.linalg.eigh(expected)
    assert fit.eigenvalues == pytest.approx(eigenvalues[::-1])
    assert np.abs(fit.weights) == pytest.approx(np.abs(axes[:, ::-1]))
    assert (prepared.has_rows, prepared.sample_size) == (False, options.get("sample_size"))


def test_the_sample_size_is_asked_for_until_it_is_given(analysed):
    asking = notice_about(analysed(FRAME.corr()).get(PREPARATION), "How many observations")
    assert asking.level == "warning"
    assert asking.text.endswith("The tests need that as its “Sample size”.")
    given = analysed(FRAME.corr(), sample_size=80).get(PREPARATION)
    assert (len(given.prepared.matrix), given.notices) == (80, ())


def test_an_impossible_matrix_is_repaired_with_a_warning(analysed):
    matrix = pd.DataFrame([[1, 0.9, 0.9], [0.9, 1, -0.5], [0.9, -0.5, 1]], list("abc"), list("abc"))
    assert notice_about(analysed(matrix).get(PREPARATION), "not positive definite").level == "warning"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "log"}, "cannot apply: transform"),
        ({"sample_size": 3}, "too few"),
        ({"sample_size": 10**9}, "MAX_CELLS"),
    ],
)
def test_what_cannot_apply_to_a_matrix_is_refused(analysed, options, message):
    with pytest.raises(InputError, match=message):
        analysed(FRAME.corr(), **options).get(PREPARATION)
