import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import pcascope


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks():
    estimator_checks.check_estimator(pcascope.PCA())
    for check in (
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_set_output_transform_pandas,
    ):
        check("PCA", pcascope.PCA())


def test_it_keeps_the_real_components_and_names_them(wine):
    numbers = wine.drop(columns="cultivar")
    pca = pcascope.PCA().set_output(transform="pandas")
    scores = pca.fit_transform(numbers)
    reference = decomposition.PCA(3)
    expected = reference.fit_transform((numbers - numbers.mean()) / numbers.std())
    assert pca.n_components_ == 3
    pd.testing.assert_frame_equal(scores, pd.DataFrame(expected, wine.index, ["PC1", "PC2", "PC3"]))
    np.testing.assert_allclose(pca.components_, reference.components_, atol=1e-10)
    np.testing.assert_allclose(pca.explained_variance_ratio_, reference.explained_variance_ratio_)


def test_it_works_in_a_cross_validated_pipeline_with_missing_cells(wine):
    numbers = wine.drop(columns="cultivar").mask(np.random.default_rng(0).random((178, 13)) < 0.05)
    pipeline = make_pipeline(pcascope.PCA(permutations=99), LogisticRegression())
    assert cross_val_score(pipeline, numbers, wine.cultivar, cv=3).mean() > 0.9


def test_every_numeric_column_is_a_feature_and_categories_can_be(wine):
    pca = pcascope.PCA(2, options={"encode": "cultivar", "exclude": ["ash"]}).fit(wine.assign(id=range(178)))
    assert {"id", "cultivar: class_0"} <= set(pca.variables_)
    assert "ash" not in pca.variables_


def test_noise_has_no_component_but_does_not_break_a_pipeline():
    noise = np.random.default_rng(1).normal(size=(100, 8))
    with pytest.warns(UserWarning, match="No component stands out"):
        pca = pcascope.PCA().fit(noise)
    assert (pca.n_components_, pca.transform(noise).shape) == (0, (100, 1))


def test_a_pickled_model_does_not_carry_the_rows():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 5))
    assert len(pickle.dumps(pcascope.PCA(1).fit(values))) < 20_000
