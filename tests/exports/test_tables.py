import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.decomposition import PCA

from pcascope.analysis.pipeline.optional import Quick
from pcascope.exports import spreadsheets
from pcascope.exports.files import applicable

VARIABLES = list("abcdefgh")


def standardised(frame, like):
    return ((frame[VARIABLES] - like[VARIABLES].mean()) / like[VARIABLES].std()).to_numpy()


def components(frame):
    return frame.filter(regex=r"^PC\d+$").to_numpy()


def as_text(name):
    return f"'{name}" if name[0] in "=+-@" else name


def test_the_tables_agree_with_scikit_learn(measurements, analysed, read):
    analysis, matrix = analysed(measurements), standardised(measurements, measurements)
    pca = PCA().fit(matrix)
    scores, loadings, variance = (
        read(analysis, f"{name}.csv") for name in ("scores", "loadings", "variance")
    )
    np.testing.assert_allclose(components(scores), pca.transform(matrix), atol=1e-10)
    np.testing.assert_allclose(components(read(analysis, "weights.csv")), pca.components_.T, atol=1e-10)
    np.testing.assert_allclose(components(loadings), np.corrcoef(matrix.T, components(scores).T)[:8, 8:])
    np.testing.assert_allclose(read(analysis, "prepared.csv")[VARIABLES], matrix, atol=1e-12)
    np.testing.assert_allclose(variance.explained, pca.explained_variance_ratio_)
    assert variance.p_value[:2].tolist() == [0.01, 0.01]
    assert variance.significant.tolist() == [True] * 2 + [False] * 6
    assert variance.tier.dropna().tolist() == ["clear", "clear"]
    assert loadings.variable.tolist() == VARIABLES
    assert loadings.significant.all()
    pd.testing.assert_frame_equal(scores[["name", "group"]], measurements[["name", "group"]])
    assert scores.cluster.min() == 1
    np.testing.assert_allclose(
        scores.T2, (components(scores)[:, :2] ** 2 / pca.explained_variance_[:2]).sum(1)
    )
    assert (scores.T2_p_value < 0.05).any() or (scores.Q_p_value < 0.05).any()
    assert not scores.outlier.any(), "by chance some rows pass a limit, but none is an outlier"


def test_rows_keep_their_numbers_and_metadata_when_others_are_left_out(measurements, analysed, read):
    frame = measurements.drop(columns="name").assign(dose=np.arange(60) - 7.5)
    frame.loc[4, ["group", "dose"]] = None
    scores = read(analysed(frame, drop_rows=(1, 3), metadata=("dose",)), "scores.csv")
    assert scores.row.tolist() == [2, *range(4, 61)]
    expected = frame.drop(index=[0, 2]).reset_index()
    pd.testing.assert_frame_equal(scores[["group", "dose"]], expected[["group", "dose"]])


def test_rotated_loadings_come_beside_the_others(measurements, analysed, read):
    assert "RC1" not in read(analysed(measurements), "loadings.csv")
    loadings = read(analysed(measurements, rotation="varimax"), "loadings.csv")
    rotated = loadings[["RC1", "RC2"]].abs()
    np.testing.assert_allclose((rotated**2).sum(axis=1), loadings.PC1**2 + loadings.PC2**2)
    assert (rotated.max(axis=1) > 0.85).all()
    assert (rotated.min(axis=1) < 0.25).all()


def test_new_rows_are_projected_and_predicted(measurements, analysed, read, tmp_path):
    known, new = measurements[:45], measurements[45:]
    new.drop(columns="group").iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    assert not {"projected.csv", "predictions.csv"} & set(applicable(analysed(known)))
    assert "predictions.csv" not in applicable(analysed(known, project=str(tmp_path / "new.csv")))
    analysis = analysed(known, project=str(tmp_path / "new.csv"), target="group")
    expected = PCA().fit(standardised(known, known)).transform(standardised(new, known))
    for each in (analysis, Quick(analysis)):
        np.testing.assert_allclose(components(read(each, "projected.csv")), expected, atol=1e-10)
    predictions = read(analysis, "predictions.csv")
    assert predictions.name.tolist() == new.name.tolist()
    assert np.mean(predictions.group.to_numpy() == new.group.to_numpy()) >= 0.8


def test_new_rows_of_one_name_are_told_apart_by_their_metadata(measurements, analysed, read, tmp_path):
    frame = measurements.assign(shop=["kiosk", "market"] * 30)
    frame[50:].assign(name="same").drop(columns="group").to_csv(tmp_path / "new.csv", index=False)
    analysis = analysed(frame[:50], project=str(tmp_path / "new.csv"), target="group")
    for file in ("predictions.csv", "projected.csv"):
        assert read(analysis, file).shop.tolist() == ["kiosk", "market"] * 5


def test_a_column_named_like_a_result_is_kept_beside_it(measurements, analysed, read):
    frame = measurements.rename(columns={"name": "PC1", "group": "cluster"})
    scores = read(analysed(frame, label="PC1"), "scores.csv")
    assert scores["PC1 (file)"].tolist() == frame.PC1.tolist()
    assert scores["cluster (file)"].tolist() == frame.cluster.tolist()
    assert scores.PC1.dtype == float


def test_awkward_names_pass_through_every_table(awkward_frame, awkward, analysed, content, read):
    analysis = analysed(awkward_frame)
    defused = [as_text(name) for name in awkward]
    scores = read(analysis, "scores.csv")
    assert scores.name[: len(awkward)].tolist() == defused
    assert set(scores.group) == {"'=1+1", "<b>%{y}</b>"}
    assert read(analysis, "loadings.csv").variable.tolist() == defused[:8]
    assert read(analysis, "prepared.csv").columns[1:].tolist() == defused[:8]

    book = openpyxl.load_workbook(io.BytesIO(content(analysis, "workbook.xlsx")))
    assert book.sheetnames == [
        "scores",
        "loadings",
        "drivers",
        "weights",
        "variance",
        "groups",
        "differences",
        "prepared",
        "about",
    ]
    assert not any(c.data_type == "f" or c.hyperlink for sheet in book for row in sheet.rows for c in row)
    assert [cell.value for cell in book["scores"]["A"][1 : len(awkward) + 1]] == awkward
    assert [cell.value for cell in book["prepared"][1][1:]] == awkward[:8]
    header, *rows = book["scores"].values
    np.testing.assert_allclose(pd.DataFrame(rows, columns=header).PC1, scores.PC1)


def test_csv_keeps_line_breaks_negative_numbers_and_every_digit(monkeypatch):
    monkeypatch.setattr(spreadsheets, "_CELLS_AT_ONCE", 4)
    texts = ["two\nlines", "-5", "-1.5e-3", "-2+3", "\t=1", "a=b", None]
    numbers = [-1 / 3, -1e-300, 1e22, 0.1, None, -0.5, 7.0]
    data = b"".join(spreadsheets.as_csv(pa.table({"=text": texts, "number": numbers})))
    assert data.startswith(b"\xef\xbb\xbf")
    frame = pd.read_csv(io.BytesIO(data))
    assert frame["'=text"][:6].tolist() == ["two\nlines", "-5", "-1.5e-3", "'-2+3", "'\t=1", "a=b"]
    np.testing.assert_array_equal(frame.number, np.array(numbers, dtype=float))


def test_the_workbook_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_CELLS", 20_000)
    tables = {
        "scores": pa.table({f"PC{k}": np.zeros(1000) for k in range(1, 31)}),
        "loadings": pa.table({"variable": ["two\nlines"], "PC1": [np.inf]}),
        "prepared": pa.table({f"PC{k}": [0.0] for k in range(1, 16_386)}),
    }
    book = openpyxl.load_workbook(io.BytesIO(spreadsheets.as_workbook(tables, [])))
    assert book.sheetnames == ["scores", "loadings", "about"]
    assert book["scores"].dimensions == "A1:J1001"
    assert list(book["loadings"].values)[1] == ("two\nlines", None)
    assert [text for _, text in list(book["about"].values)[1:]] == [
        "The scores past PC10 are only in scores.csv.",
        "The prepared table is too large (1 rows by 16,385 columns). It is in prepared.csv.",
    ]


@pytest.mark.parametrize("name", ["scores.csv", "loadings.csv", "variance.csv", "workbook.xlsx"])
def test_quick_runs_no_later_stage(name, measurements, analysed, content):
    analysis = analysed(measurements)
    content(Quick(analysis), name)
    assert set(analysis.seconds) <= {
        "read",
        "prepare",
        "fit",
        "design",
        "pilot",
        "permutation",
        "standardised",
    }


def test_scores_do_without_clusters_that_cannot_be_formed(measurements, analysed, read):
    scores = read(analysed(measurements[:10], clusters=30), "scores.csv")
    assert "cluster" not in scores
    assert {"outlier", "PC1"} <= set(scores)
