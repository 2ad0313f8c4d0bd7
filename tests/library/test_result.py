import json
import pickle
import subprocess
import sys
import urllib.request

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import pcascope
from pcascope.analysis.pipeline.testing import TEST


def components(frame):
    return frame.filter(regex=r"^[PR]C\d")


def test_scores_are_those_of_scikit_learn_under_the_frames_index(wine):
    result = pcascope.analyze(wine, drop_rows=[2])
    kept = wine.drop(index=wine.index[1])
    numbers = kept.drop(columns="cultivar")
    expected = PCA().fit_transform((numbers - numbers.mean()) / numbers.std())
    np.testing.assert_allclose(components(result.scores).abs(), np.abs(expected), atol=1e-9)
    pd.testing.assert_series_equal(result.scores.cultivar, kept.cultivar)
    assert result.loadings.index.tolist() == list(numbers)
    assert result.loadings.PC1["flavanoids"] == pytest.approx(numbers.flavanoids.corr(result.scores.PC1))
    assert result.variance.explained["PC1"] == pytest.approx(
        expected.var(axis=0)[0] / expected.var(axis=0).sum()
    )
    assert result.counts["clear"] == 3


def test_results_equal_the_command_lines(wine, tmp_path):
    wine.to_csv(tmp_path / "wine.csv", index=False)
    words = "analyze wine.csv --json --out out --scale pareto --exclude proline --rotation promax --keep 3"
    command = [sys.executable, "-c", "from pcascope.cli import main; main()", *words.split()]
    printed = json.loads(subprocess.check_output(command, cwd=tmp_path))
    for data in (wine.reset_index(drop=True), tmp_path / "wine.csv"):
        result = pcascope.analyze(data, scale="pareto", exclude="proline", rotation="promax", keep=3)
        found = result.to_dict()
        assert found.keys() == printed.keys()
        assert all(found[key] == printed[key] for key in printed.keys() - {"file", "seconds", "notices"})
        assert result.counts == printed["counts"]
        for name in ("scores", "loadings", "variance"):
            exported = pd.read_csv(tmp_path / "out" / f"{name}.csv", index_col=0).select_dtypes("number")
            exported = exported.dropna(axis="columns", how="all")  # an empty column of text
            np.testing.assert_allclose(result.table(name)[exported.columns], exported, rtol=1e-12, atol=1e-14)
    assert result.notices == printed["notices"]
    result.write(tmp_path / "again")
    assert (tmp_path / "again" / "scores.csv").read_bytes() == (tmp_path / "out" / "scores.csv").read_bytes()


def test_a_frame_keeps_its_names_and_every_digit():
    values = np.random.default_rng(0).normal(size=(30, 4)) * 1e-9 + 1
    index = pd.MultiIndex.from_product([["NA", "007", "=1"], range(10)], names=["site", "visit"])
    frame = pd.DataFrame(values, index, columns=[900, 902.5, "1,5", "NA"])
    result = pcascope.analyze(frame, scale="none", exclude=[902.5], rows="independent")
    assert result.loadings.index.tolist() == [900, "1,5", "NA"]
    pd.testing.assert_index_equal(result.scores.index, index)
    kept = values[:, [0, 2, 3]]
    np.testing.assert_allclose(result.table("prepared"), kept - kept.mean(axis=0), rtol=0, atol=1e-15)


def test_a_result_computes_only_what_is_asked_and_ignores_later_edits(wine):
    result = pcascope.analyze(wine)
    seconds = result._analysis.seconds
    assert set(seconds) == {"read", "prepare"}
    wine.loc[:, "alcohol"] = 0.0
    assert result.counts["variance"] == 5
    assert set(seconds) == {"read", "prepare", "fit"}
    assert result.changed(alpha=0.01)._analysis.get(TEST) is result._analysis.get(TEST)


def test_new_rows_get_the_scores_of_the_same_old_rows(wine):
    result = pcascope.analyze(wine, transform="log", rotation="oblimin", keep=3, flip=[1, 5])
    new = wine.iloc[[40, 3], ::-1]
    pd.testing.assert_frame_equal(result.transform(new), components(result.scores).loc[new.index])
    with pytest.warns(UserWarning, match="lacks 1 of the 13"):
        result.transform(new.drop(columns="ash"))


@pytest.mark.parametrize("kind", ["frame", "array", "file"])
def test_a_saved_result_transforms_as_it_did(kind, wine, tmp_path):
    wine.iloc[::9, 2] = np.nan
    wine.to_csv(tmp_path / "wine.csv")
    data = {"frame": wine, "array": wine.iloc[:, :13].to_numpy(), "file": tmp_path / "wine.csv"}[kind]
    result = pcascope.analyze(data, scale="pareto", flip=2)
    result.save(tmp_path / "wine.pcascope")
    for again in (pcascope.load(tmp_path / "wine.pcascope"), pickle.loads(pickle.dumps(result))):
        pd.testing.assert_frame_equal(again.transform(data), result.transform(data))
        pd.testing.assert_index_equal(again.table("prepared").index, result.table("prepared").index)
        assert again.settings == result.settings


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(30),
        pd.RangeIndex(7, 97, 3),
        pd.RangeIndex(7, 97, 3, name="bottle"),
        pd.Index([5, 3] * 15),
        pd.Index([f"{number:03}" for number in range(30)]),
        pd.date_range("2020-01-01", periods=30, tz="Europe/Paris", name="day"),
        pd.period_range("2020-01", periods=30, freq="M"),
        pd.MultiIndex.from_product([["a", "b", "c"], range(10)], names=["site", None]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_a_loaded_result_has_the_frames_index_and_types(index, wine, tmp_path):
    frame = wine[::6].set_axis(index)
    result = pcascope.analyze(frame, project=frame[3:9], drop_rows=[2], keep=2, rows="independent")
    result.save(tmp_path / "once.pcascope")
    pcascope.load(tmp_path / "once.pcascope").save(tmp_path / "twice.pcascope")
    again = pcascope.load(tmp_path / "twice.pcascope")
    pd.testing.assert_index_equal(again.scores.index, index.delete(1))
    for name in ("scores", "projected"):
        pd.testing.assert_frame_equal(again.table(name), result.table(name), check_freq=False)


@pytest.mark.parametrize("names", [range(4), [900, 902.5, 905, 907.5], pd.date_range("2020", periods=4)])
def test_a_loaded_result_has_the_frames_names(names, wine, tmp_path):
    pcascope.analyze(wine.iloc[:, :4].set_axis(names, axis="columns")).save(tmp_path / "saved.pcascope")
    assert pcascope.load(tmp_path / "saved.pcascope").table("weights").index.tolist() == list(names)


def test_an_index_of_mixed_types_is_saved_as_text(wine, tmp_path):
    pcascope.analyze(wine[:4].set_axis([1, "b", 2.5, "d"])).save(tmp_path / "saved.pcascope")
    assert pcascope.load(tmp_path / "saved.pcascope").table("prepared").index.tolist() == [
        "1",
        "b",
        "2.5",
        "d",
    ]


def test_a_sample_sheet_and_a_second_table_may_be_frames(wine, tmp_path):
    named = wine.drop(columns="cultivar").rename(index="b{}".format)
    sheet = pd.DataFrame({"bottle": named.index, "origin": wine.cultivar.tolist()})[::-1]
    result = pcascope.analyze(named, samples=sheet, project=named[:4])
    assert result.scores.origin.tolist() == wine.cultivar.tolist()
    pd.testing.assert_frame_equal(components(result.table("projected")), components(result.scores)[:4])
    result.save(tmp_path / "all.pcascope")
    assert pcascope.load(tmp_path / "all.pcascope").scores.origin.tolist() == wine.cultivar.tolist()


def test_a_frames_exports_include_a_script_that_runs(wine, tmp_path):
    result = pcascope.analyze(wine, permutations=99)
    result.write(tmp_path)
    subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path, check=True)
    reproduced = pd.read_csv(tmp_path / "reproduced.csv")
    np.testing.assert_allclose(components(reproduced), components(result.scores), atol=1e-9)


def test_writing_again_leaves_no_earlier_result_unmentioned(wine, tmp_path):
    result = pcascope.analyze(wine[:60], permutations=19, keep=2)
    result.changed(rotation="promax").write(tmp_path)
    (tmp_path / "structure.csv").write_text("edited")
    with pytest.warns(UserWarning, match="structure.csv is no result of this analysis"):
        result.write(tmp_path)
    assert not (tmp_path / "rotation.csv").exists()
    assert (tmp_path / "structure.csv").read_text() == "edited"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda wine: pcascope.analyze(wine, scael="none"), "no setting “scael”. Did you mean scale?"),
        (lambda wine: pcascope.analyze(wine, alpha=2), "not a valid value for alpha"),
        (lambda wine: pcascope.analyze(wine, exclude=["colour"]), "“colour”"),
        (lambda wine: pcascope.analyze(wine[["cultivar"]]), "numeric|variables"),
        (lambda wine: pcascope.analyze(wine[:0]), "rows|observations"),
        (lambda wine: pcascope.analyze(wine.alcohol), "not this Series"),
        (lambda wine: pcascope.analyze([[1, 2], [3]]), "differ in length"),
        (lambda wine: pcascope.analyze("absent.csv"), "no file “absent.csv”"),
        (lambda wine: pcascope.analyze(wine).table("projected"), "There are scores, loadings"),
        (lambda wine: pcascope.analyze(wine).transform(wine.iloc[:, :2]), "lacks 11 of the 13"),
        (lambda wine: pcascope.load(__file__), "not a saved analysis"),
    ],
)
def test_bad_input_raises_one_exception_that_names_the_cause(call, message, wine):
    with pytest.raises(pcascope.InputError, match=message):
        call(wine)


def test_figures_hold_the_scores_and_the_variance(wine):
    result = pcascope.analyze(wine.rename(columns={"flavanoids": "<b>f</b>"}), flip=3)
    traces = [
        trace for trace in result.biplot(y=3).data if trace.name == "class_1" and "markers" in trace.mode
    ]
    second = result.scores[wine.cultivar == "class_1"]
    np.testing.assert_allclose(np.c_[traces[0].x, traces[0].y], second[["PC1", "PC3"]], atol=1e-5)
    assert "36.2%" in result.biplot().layout.xaxis.title.text
    bars = next(trace for trace in result.scree().data if trace.type == "bar")
    assert bars.y[0] / bars.y[1] == pytest.approx(4.70585 / 2.49697, 1e-4)
    page = result._repr_html_()
    assert page.startswith("<p><b>3 components stand out")
    assert "<b>f</b>" not in page
    assert '"showSendToCloud": false' in page
    assert "<script src" not in page


def test_show_serves_the_frame_under_its_settings(wine):
    link = pcascope.show(wine, open_browser=False, exclude=["ash"])
    address, _, query = link.partition("?")
    assert address.startswith("http://127.0.0.1:")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{address}/export/weights.csv?{query}", timeout=120) as answer:
        served = pd.read_csv(answer, index_col=0)
    pd.testing.assert_frame_equal(served, pcascope.analyze(wine, exclude=["ash"]).table("weights"))
