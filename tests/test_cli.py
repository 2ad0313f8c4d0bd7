import json
import re
import subprocess
import sys
import urllib.request
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from typer.main import get_command

from pcascope import cli
from pcascope.analysis.options import Options
from pcascope.analysis.options.view import View
from pcascope.exports.ledger import LEDGER, checksum

PCASCOPE = Path(sys.executable).with_name("pcascope")
MANUAL = Path(__file__).parent.parent / "docs" / "command-line.md"
QUICK_RESULTS = {
    *("report.html", "workbook.xlsx", "reproduce.py"),
    *("scores.csv", "loadings.csv", "weights.csv", "variance.csv", "prepared.csv"),
}


@pytest.fixture
def wine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = load_wine(as_frame=True)
    frame = data.data.assign(cultivar=data.target_names[data.target])
    frame.to_csv("wine.csv", index=False)
    return frame


@pytest.fixture
def run(monkeypatch, capsys):
    def call(*words):
        monkeypatch.setattr(sys, "argv", ["pcascope", *words])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code or 0, *capsys.readouterr()

    return call


def results_in(folder):
    return {path.name for path in Path(folder).glob("[!.]*")}


def imported_by(*words):
    code = "import atexit, sys, pcascope.cli as c; atexit.register(lambda: print(*sys.modules)); c.main()"
    done = subprocess.run(
        [sys.executable, "-I", "-c", code, *words], capture_output=True, encoding="utf-8", check=True
    )
    return done.stdout, set(done.stdout.splitlines()[-1].split())


def test_help_imports_no_numerical_library():
    text, modules = imported_by("analyze", "--help")
    assert "Significance level. [default: 0.05]" in text
    assert not modules & {"numpy", "pandas", "scipy", "sklearn", "pyarrow", "dash"}


def test_analyze_does_not_import_dash(wine):
    text, modules = imported_by("analyze", "wine.csv", "--quick")
    assert "3 components stand out from shuffled data (p ≤ 0.05). They hold 66.5% of the variance." in text
    assert not modules & {"dash", "plotly", "flask"}


def test_version(run):
    assert run("--version") == (0, f"pcascope {version('pcascope')}\n", "")


def test_every_setting_is_an_option_and_every_option_is_documented():
    commands = get_command(cli.command).commands
    assert Options.model_fields.keys() - View.model_fields.keys() < {
        p.name for p in commands["analyze"].params
    }
    flags = {flag for each in commands.values() for p in each.params for flag in p.opts if flag[0] == "-"}
    assert flags | {"--version"} == set(re.findall(r"--[a-z][a-z-]*", MANUAL.read_text("utf-8")))


def test_json_has_the_numbers(wine, run):
    status, out, err = run("analyze", "wine.csv", "--json", "--target", "cultivar")
    assert (status, err) == (0, "")
    record = json.loads(out)
    correlations = wine.iloc[:, :13].corr()
    expected = np.linalg.eigvalsh(correlations)[::-1]
    assert (record["file"], record["observations"], record["variables"]) == ("wine.csv", 178, [*wine][:13])
    np.testing.assert_allclose(record["eigenvalues"], expected)
    np.testing.assert_allclose(record["explained"], expected / 13)
    assert record["p_values"][:4] == [0.001, 0.001, 0.001, 1]
    assert (
        record["counts"].items()
        >= {"permutation": 3, "variance": 5, "kaiser": 3, "clear": 3, "weaker": 0}.items()
    )
    assert record["indices"]["scatter"] == pytest.approx(np.linalg.det(correlations))
    assert record["prediction"]["score"] > 0.9
    assert {"read", "fit", "permutation", "tiers"} <= set(record["seconds"])
    assert all(f"`{key}`" in MANUAL.read_text("utf-8") for key in record)


def test_what_is_undefined_or_skipped_is_null(wine, run):
    wine[:8].to_csv("few.csv", index=False)
    assert json.loads(run("analyze", "few.csv", "--json")[1])["indices"]["kmo"] is None
    record = json.loads(run("analyze", "wine.csv", "--json", "--quick")[1])
    assert (record["counts"]["permutation"], record["counts"]["clear"], record["indices"]["psi"]) == (
        3,
        None,
        None,
    )
    assert "tiers" not in record["seconds"]


@pytest.mark.parametrize("keep", ["clear", "3"])
def test_quick_leaves_out_a_rotation_and_what_refers_to_it(wine, run, keep):
    quick = ["analyze", "wine.csv", "--quick", "--permutations", "19", "--keep", keep]
    assert run(*quick, "--out", "plain")[0] == 0
    rotating = "--rotation oblimin --flip 1 --name 1=Body --index 1 --json --out rotated"
    status, out, err = run(*quick, *rotating.split())
    assert (status, json.loads(out)["rotation"]) == (0, None)
    assert "--quick leaves out --rotation" in err
    assert results_in("rotated") == results_in("plain")
    assert Path("rotated/scores.csv").read_bytes() == Path("plain/scores.csv").read_bytes()


@pytest.mark.parametrize("keep", ["weaker", "bootstrap_kaiser", "map", "variance", "2"])
def test_quick_takes_every_option_that_needs_the_number_kept(wine, run, keep):
    wine[:5].to_csv("new.csv", index=False)
    words = (
        "analyze wine.csv --quick --permutations 19 --out out --scales --index 2 --flip 2 --name 2=Depth "
        "--clusters 3 --groups cultivar --target proline --project new.csv --predict-with best"
    )
    for printing in ([], ["--json"]):
        status, _, err = run(*words.split(), "--keep", keep, *printing)
        assert (status, err) == (0, "")
    assert results_in("out") == {*QUICK_RESULTS, "index.csv", "index_formula.csv", "projected.csv"}


def test_options_reach_the_analysis(wine, run):
    options = ["--exclude", "ash", "--exclude", "hue", "--scale", "none", "--permutations", "99"]
    record = json.loads(
        run("analyze", "wine.csv", "--json", "--quick", "--missing-codes", "-999", *options)[1]
    )
    kept = wine.drop(columns=["ash", "hue", "cultivar"])
    np.testing.assert_allclose(record["eigenvalues"], np.linalg.eigvalsh(kept.cov())[::-1], rtol=1e-6)
    assert record["p_values"][0] == 0.01
    standardised = json.loads(run("analyze", "wine.csv", "--json", "--quick", *options, "--scale", "unit")[1])
    assert record["counts"]["standardised"] == standardised["counts"]["permutation"] == 2


def test_a_notice_names_the_option_for_its_remedy(wine, run):
    assert (
        "[Scale to unit variance: --scale unit]"
        in run("analyze", "wine.csv", "--quick", "--scale", "none")[1]
    )


def test_a_bad_file_gets_one_line_and_the_others_run(wine, run):
    Path("empty.csv").touch()
    Path("words.csv").write_text('a,"b\x1b[2J"\nx,y\nz,w\nu,v\n')
    Path("folder").mkdir()
    bad = ["empty.csv", "absent.csv", "words.csv", "folder"]
    status, out, err = run("analyze", *bad, "wine.csv", "--quick", "--json")
    assert status == 2
    assert json.loads(out)["file"] == "wine.csv"
    assert [line.split(": ")[0] for line in err.splitlines()] == bad
    assert "\x1b" not in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["analyze", "wine.csv", "--alpha", "2"], "alpha"),
        (["analyze", "wine.csv", "--scale", "big"], "pareto"),
        (["analyze", "wine.csv", "--permutations", "999999"], "PCASCOPE_MAX_PERMUTATIONS"),
        (["analyze", "wine.csv", "--exclude", "Hue"], "Did you mean “hue”?"),
        (["analyze", "wine.csv", "--project", "absent.csv"], "absent.csv"),
        (["analyze", "wine.csv", "--samples", "absent.csv"], "absent.csv"),
        (["analyze", "wine.csv", "--quick", "--out", "wine.csv"], "exists"),
        (["analyze", "wine.csv", "--colour", "x"], "--colour"),
        (["analyze"], "FILE"),
        (["serve", "absent.csv"], "absent.csv"),
    ],
)
def test_a_bad_option_gets_one_line(wine, run, words, cause):
    status, out, err = run(*words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_a_bad_setting_gets_one_line(run, monkeypatch):
    monkeypatch.setenv("PCASCOPE_MAX_CELLS", "many")
    status, _, err = run("worker")
    assert status == 2
    assert re.fullmatch("pcascope: PCASCOPE_MAX_CELLS: .*integer.*\n", err)


def test_out_gives_each_file_its_own_folder(wine, run):
    Path("other").mkdir()
    wine[:100].to_csv("other/Wine.csv", index=False)
    wine[:5].drop(columns="ash").to_csv("new.csv", index=False)
    status, out, _ = run(
        "analyze", "wine.csv", "other/Wine.csv", "--quick", "--project", "new.csv", "--out", "out"
    )
    assert status == 0
    assert "Warning: The new table lacks 1 of the 13 analysed columns" in out
    assert [len(pd.read_csv(f"out/{name}/scores.csv")) for name in ("wine", "Wine-2")] == [178, 100]
    written = {path.name for path in Path("out/wine").iterdir()}
    assert written >= {"loadings.csv", "variance.csv", "report.html", "reproduce.py", "projected.csv"}


def test_out_never_overwrites_an_input(wine, run):
    before = Path("wine.csv").read_bytes()
    Path("scores.csv").write_bytes(before)
    for inputs in (["scores.csv"], ["wine.csv", "--project", "scores.csv"]):
        status, _, err = run("analyze", *inputs, "--quick", "--out", ".")
        assert status == 2
        assert "would overwrite an input" in err
    assert Path("scores.csv").read_bytes() == before
    assert not Path("report.html").exists()


def test_out_holds_the_results_of_one_analysis(wine, run):
    quick = ["analyze", "wine.csv", "--quick", "--permutations", "19", "--out", "out"]
    run(*quick, "--index", "1")
    assert results_in("out") == {*QUICK_RESULTS, "index.csv", "index_formula.csv"}
    status, _, err = run(*quick)
    assert (status, err, results_in("out")) == (0, "", QUICK_RESULTS)


def test_out_removes_no_input_and_nothing_that_the_user_wrote(wine, run):
    quick = ["--quick", "--permutations", "19", "--out", "out"]
    run("analyze", "wine.csv", *quick, "--index", "1", "--project", "wine.csv")
    for name in ("notes.txt", "rotation.csv", "index.csv"):
        Path("out", name).write_text("mine")
    status, _, err = run("analyze", "out/projected.csv", *quick)
    assert status == 0
    assert results_in("out") == {*QUICK_RESULTS, "projected.csv", "notes.txt", "rotation.csv", "index.csv"}
    assert re.findall(r"(\w+\.csv) is no result of this analysis", err) == ["rotation.csv", "index.csv"]


def test_out_removes_an_earlier_file_that_is_now_refused(wine, run):
    quick = ["analyze", "wine.csv", "--quick", "--permutations", "19", "--out", "out"]
    run(*quick, "--index", "1")
    status, _, err = run(*quick, "--index", "99")
    assert (status, results_in("out")) == (2, QUICK_RESULTS - {"workbook.xlsx"})  # it holds the index
    assert "was not written" in err


@pytest.mark.parametrize("damaged", [True, False])
def test_a_foreign_ledger_removes_nothing(wine, run, damaged):
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    listed = {"../wine.csv": checksum(Path("wine.csv")), "notes.txt": checksum(Path("out/notes.txt"))}
    Path("out", LEDGER).write_text("[1," if damaged else json.dumps(listed))
    wine.to_csv("other.csv", index=False)
    assert run("analyze", "other.csv", "--quick", "--permutations", "19", "--out", "out")[0] == 0
    assert results_in("out") == {*QUICK_RESULTS, "notes.txt"}
    assert Path("wine.csv").exists()


def test_serve_opens_a_file_beside_modules_named_like_its_own(wine):
    for name in ("app", "cli", "analysis", "commands", "service"):
        Path(f"{name}.py").write_text("raise SystemExit('the wrong module')")
    command = [PCASCOPE, "serve", "wine.csv", "--port", "0", "--data-dir", "data"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{link}/export/weights.csv", timeout=120) as answer:
                assert pd.read_csv(answer).variable.tolist() == [*wine][:13]
        finally:
            server.terminate()
