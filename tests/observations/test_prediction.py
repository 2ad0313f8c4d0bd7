import numpy as np
import pytest
from sklearn.datasets import load_iris

from benchmarks import claims
from pcascope.analysis.design import Design
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations import prediction
from pcascope.analysis.observations.prediction import predict, validate
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import prepare
from tests.preparing.tables import factor_data, notice_about, table_of

OPTIONS = Options(target="y")


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(prediction, "VALIDATED_TREES", 5)


def validated(table, options=OPTIONS, kept=3):
    prepared = prepare(table, options).prepared
    return prepared, validate(table, options, prepared, kept, Design.of_independent(len(prepared.rows)))


@pytest.mark.parametrize("unit", [1, 1e200])
def test_a_regression_reaches_the_noise_floor(unit):
    values = factor_data(500, 3)
    signal = values @ [1, -2, 0.5] + 100
    y = (signal + np.random.default_rng(1).normal(size=500)) * unit
    y[:10] = np.nan
    table = table_of(values[:400], y=y[:400])
    prepared, found = validated(table)
    assert (found.metric, found.rows, found.beats_baseline) == ("R²", 390, True)
    assert found.best.rmse == pytest.approx(unit, rel=0.1)
    assert found.baseline.score == pytest.approx(0, abs=0.02)
    assert found.curve("linear")[-1].score == pytest.approx(found.on_all_variables("linear").score, abs=1e-3)
    predictions = predict(table_of(values[400:]), table, OPTIONS, prepared, found)
    assert predictions.model.startswith("ridge regression on")
    assert predictions.values / unit == pytest.approx(signal[400:], abs=0.4)


def test_classes_are_predicted_by_name_even_with_a_class_of_one():
    iris = load_iris()
    table = table_of(iris.data, y=[*iris.target_names[iris.target[:-1]], "stray"])
    prepared, found = validated(table)
    assert found.baseline.score == pytest.approx(1 / 3, abs=0.01)
    assert found.best.score > 0.93
    new = table_of(iris.data[[0, 60, 120]])
    assert predict(new, table, OPTIONS, prepared, found).cells() == list(iris.target_names)


@pytest.mark.parametrize("classes", [False, True])
def test_a_shuffled_target_is_no_better_than_the_baseline(classes):
    values = factor_data(100, 300)
    y = np.random.default_rng(0).permutation(values[:, 0])
    _, found = validated(table_of(values, y=np.where(y > 0, "a", "b") if classes else y))
    assert not found.beats_baseline
    assert np.mean([each.score for each in found.performances]) < found.baseline.score + 0.03
    assert notice_about(found, "No model predicts").level == "warning"


def test_no_fold_is_prepared_with_the_rows_that_it_predicts(monkeypatch):
    seen, real = [], prediction.fit_recipe

    def watched(table, recipe, roles, merges, rows, *rest):
        seen.extend(rows)
        return real(table, recipe, roles, merges, rows, *rest)

    monkeypatch.setattr(prediction, "fit_recipe", watched)
    monkeypatch.setattr(prediction, "VALIDATED_ROWS", 50)
    values = factor_data(80, 3)
    _, found = validated(table_of(values[:, :2], y=values[:, 2]))
    assert np.unique(seen, return_counts=True)[1].tolist() == [4] * 50
    assert notice_about(found, "50 random rows of 80")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1.5] * 30, "same in every row"),
        ([1.5, 2.5] + [np.nan] * 28, "there are 2"),
        ([f"s{i}" for i in range(30)], "30 classes"),
    ],
)
def test_a_target_that_cannot_be_learned_is_refused(y, message):
    with pytest.raises(InputError, match=message):
        validated(table_of(factor_data(30), y=y))


def test_a_drifting_target_is_predicted_only_if_it_is_related():
    """Refitting lets a model catch up with any drift, which must not pass for foresight."""
    assert claims.measure("drifting levels", ["prediction"], 20, 2027)[1] == "0.0%"
    found = claims.measure("drifting levels", ["prediction"], 4, 2027, planted=True)[1]
    assert float(found.rstrip("%")) >= 50
