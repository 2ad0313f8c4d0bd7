import ast
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.optional import Quick


def gaps(frame):
    frame = frame.copy()
    frame.loc[[3, 17, 40], "b"] = np.nan
    frame.loc[[5, 17], "g"] = np.nan
    frame.loc[[0, 9], "group"] = None
    return frame


def zeros(frame):
    return frame.assign(a=frame.a.mask(frame.index < 3, 0))


def counts(frame):
    return frame.assign(**{name: (frame[name] * 3).astype(int) - 1 + (name == "a") for name in "abcdefgh"})


def genes(_, header="gene\t", described=False):
    rng = np.random.default_rng(1)
    values = rng.poisson(np.exp(rng.normal(4, 1, (1500, 1)) + rng.normal(0, 0.5, (1500, 8))))
    values[rng.random(1500) < 0.3] = 0
    lines = [header + "\t".join(f"sample {k}" for k in range(8))]
    lines += ["condition\t" + "\t".join(["control"] * 4 + ["treated"] * 4)] * described
    return (
        "\n".join([*lines, *(f"G{at}\t" + "\t".join(map(str, row)) for at, row in enumerate(values))]) + "\n"
    )


def batches(frame):
    return frame.assign(batch=list("uvw") * 20, age=np.arange(60) ** 1.5)


def ratings(frame):
    return frame.assign(**{name: pd.qcut(frame[name], 5, labels=False) + 1 for name in "abcdefgh"})


def far_codes(frame):
    return frame.assign(a=frame.a.mask(frame.index < 4, -999))


def same(frame):
    return frame


FROM_FILE = {
    "defaults": (same, {}),
    "two variables": (lambda frame: frame[["a", "b"]], {}),
    "european": (same, {"csv": {"sep": ";", "decimal": ","}}),
    "compressed": (same, {"name": "table.csv.gz"}),
    "title": (lambda frame: "My results\n\n" + frame.to_csv(index=False), {}),
    "pareto": (same, {"scale": "pareto", "exclude": ("c",), "drop_rows": (2, 30)}),
    "unscaled": (same, {"scale": "none", "where": ("group=high",)}),
    "mean": (gaps, {"missing": "mean"}),
    "estimated": (gaps, {}),
    "iterative": (gaps, {"missing": "iterative", "scale": "none"}),
    "compared": (same, {"where": ("a>0.7", "b<3", "name!=s7")}),
    "removed": (batches, {"remove": ("batch", "age"), "metadata": ("age",), "transform": "log", "top": 6}),
    "removed around gaps": (lambda frame: batches(gaps(frame)), {"remove": ("batch",), "exclude": ("age",)}),
    "filtered spectra": (same, {"transform": "snv", "smooth": 5, "derivative": 1, "top": 4}),
    "scatter": (same, {"msc": True, "scale": "none"}),
    "spearman": (gaps, {"correlation": "spearman"}),
    "polychoric": (ratings, {"correlation": "polychoric", "rotation": "oblimin", "flip": (2,)}),
    "changes": (batches, {"changes": True, "subject": "batch", "transform": "log", "drop_rows": (9,)}),
    "median": (gaps, {"missing": "median", "transform": "sqrt"}),
    "drop": (gaps, {"missing": "drop"}),
    "log": (zeros, {"transform": "log", "top": 5}),
    "log of counts": (counts, {"transform": "log"}),
    "clr": (zeros, {"transform": "clr", "top": 6}),
    "snv": (same, {"transform": "snv", "top": 6}),
    "normal": (gaps, {"transform": "normal"}),
    "flipped": (same, {"flip": (2, 5)}),
    "rotated": (same, {"rotation": "oblimin", "flip": (1, 4)}),
    "encoded": (gaps, {"encode": ("group",)}),
    "only categories": (
        lambda frame: frame.assign(a=frame.a.round(), b=frame.b > 2)[["name", "a", "b", "group"]],
        {"encode": ("a", "b", "group")},
    ),
    "genes": (genes, {"observations": "columns", "transform": "logcpm", "top": 600, "scale": "none"}),
    "genes from R": (lambda _: genes(_, header=""), {"observations": "columns", "transform": "log"}),
    "described genes": (lambda _: genes(_, described=True), {"observations": "columns", "top": 50}),
}
FROM_PREPARED = {
    "averaged": (
        lambda frame: frame.assign(name=frame.index // 2),
        {"average_by": "name"},
    ),
    "spectra with gaps": (gaps, {"smooth": 5}),
    "polychoric of words": (
        lambda frame: ratings(frame).assign(a=lambda rated: "$" + rated.a.astype(str)),
        {"correlation": "polychoric"},
    ),
    "row-wise with gaps": (gaps, {"transform": "clr"}),
    "far codes": (far_codes, {}),
    "parquet": (same, {"name": "table.parquet"}),
    "currency": (lambda frame: frame.assign(a="$" + frame.a.astype(str)), {}),
    "merged": (
        lambda frame: frame.assign(group=frame.group.mask(frame.index < 5, "lo")),
        {"encode": ("group",), "merge": ("group=lo=low",)},
    ),
}


def assert_same_scores(path, expected):
    scores = pd.read_csv(path)
    assert scores["label"].tolist() == expected.iloc[:, 0].tolist()
    components = expected.filter(regex=r"^[PR]C\d")
    assert set(scores) == {"label", *components}
    np.testing.assert_allclose(scores[components.columns], components, atol=1e-7)


@pytest.mark.parametrize("recipe", [*FROM_FILE, *FROM_PREPARED])
def test_the_script_gets_the_same_scores(
    recipe, measurements, analysed, content, read, tmp_path, monkeypatch, capsys
):
    change, options = {**FROM_FILE, **FROM_PREPARED}[recipe]
    analysis = analysed(change(measurements), keep=2, **options)
    if analysis.name.endswith(".parquet"):
        measurements.to_parquet(tmp_path / analysis.name)
    script = tmp_path / "reproduce.py"
    script.write_bytes(content(analysis, "reproduce.py"))
    assert ("starts from prepared.csv" in script.read_text()) == (recipe in FROM_PREPARED)
    assert len(script.read_text().splitlines()) < 100
    if recipe in FROM_PREPARED:
        (tmp_path / "prepared.csv").write_bytes(content(analysis, "prepared.csv"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reproduce.py", analysis.name])
    runpy.run_path(str(script))
    assert "match PCAscope's" in capsys.readouterr().out
    assert_same_scores(
        "reproduced.csv", read(analysis if "rotation" in options else Quick(analysis), "scores.csv")
    )


def test_the_script_removes_a_column_of_the_sample_sheet(content, read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheet = {"name": [f"sample {k}" for k in range(8)], "donor": list("abcd") * 2, "age": np.arange(8) ** 2}
    pd.DataFrame(sheet)[::-1].to_csv("sheet.csv", index=False)
    (tmp_path / "genes.tsv").write_text(genes(None))
    options = Options(observations="columns", samples="sheet.csv", remove=("donor", "age"), top=600, keep=2)
    analysis = LocalAnalysis(tmp_path / "genes.tsv", options.changed(transform="logcpm"), Limits())
    (tmp_path / "reproduce.py").write_bytes(content(analysis, "reproduce.py"))
    assert "removeBatchEffect" in (tmp_path / "reproduce.py").read_text()
    monkeypatch.setattr(sys, "argv", ["reproduce.py", "genes.tsv"])
    runpy.run_path("reproduce.py")
    assert_same_scores("reproduced.csv", read(Quick(analysis), "scores.csv"))


@pytest.mark.parametrize("options", [{"encode": ("group",)}, {"transform": "clr", "scale": "pareto"}])
def test_the_script_runs_alone_whatever_the_names(
    options, awkward_frame, awkward, analysed, content, read, tmp_path
):
    analysis = analysed(awkward_frame, name='"""; x.csv', **options)
    text = content(analysis, "reproduce.py").decode()
    imports = [node for node in ast.parse(text).body if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert modules - sys.stdlib_module_names == {"numpy", "pandas", "sklearn"}
    assert not any(name in text for name in [*awkward, analysis.name])
    (tmp_path / "reproduce.py").write_text(text)
    subprocess.run(
        [sys.executable, "-I", "-W", "error", "reproduce.py", analysis.name], cwd=tmp_path, check=True
    )
    assert_same_scores(tmp_path / "reproduced.csv", read(analysis, "scores.csv"))


@pytest.fixture
def refusal(content, tmp_path, monkeypatch):
    """The message with which an analysis's script stops, having changed no file."""

    def run(analysis, *arguments):
        (tmp_path / "reproduce.py").write_bytes(content(analysis, "reproduce.py"))
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["reproduce.py", *arguments])
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        with pytest.raises(SystemExit) as stopped:
            runpy.run_path("reproduce.py")
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        return stopped.value.code

    return run


def test_the_script_refuses_another_file(measurements, analysed, refusal, tmp_path):
    # The same rows in another order have the same eigenvalues.
    measurements[::-1].to_csv(tmp_path / "other.csv", index=False)
    assert "other.csv is not the file that was analysed" in refusal(analysed(measurements), "other.csv")


@pytest.mark.parametrize("arguments", [[], ["--help"], ["absent.csv"], ["table.csv", "table.csv"]])
def test_the_script_prints_its_usage(arguments, measurements, analysed, refusal):
    assert "Usage: python reproduce.py FILE" in refusal(analysed(measurements), *arguments)


def test_the_script_never_overwrites_its_input(measurements, analysed, refusal):
    analysis = analysed(measurements, name="reproduced.csv")
    assert "would overwrite the input" in refusal(analysis, "reproduced.csv")


def test_the_script_refuses_another_prepared_matrix(measurements, analysed, content, refusal, tmp_path):
    analysis = analysed(measurements.assign(a="$" + measurements.a.astype(str)))
    assert "Export the prepared matrix" in refusal(analysis)
    for options, message in [({"scale": "none"}, "DIFFER"), ({"drop_rows": (1,)}, "is not the matrix")]:
        other = analysis.under(analysis.options.changed(**options))
        (tmp_path / "prepared.csv").write_bytes(content(other, "prepared.csv"))
        assert message in refusal(analysis)
