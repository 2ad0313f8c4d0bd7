import json
import os
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from pcascope.analysis.options.inference import Rule
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import Quick
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import TEST
from pcascope.exports.command import command
from pcascope.exports.methods import methods
from pcascope.views.caption import caption


def test_the_methods_state_the_defaults_and_nothing_that_was_not_done(measurements, analysed):
    text = methods(analysed(measurements))
    share = np.linalg.eigvalsh(measurements[list("abcdefgh")].corr())[-2:].sum() / 8
    for fact in ("60 observations and 8 variables", "unit variance", "99 tables", "seed 0", "p > 0.05"):
        assert fact in text
    assert f"We retained 2 components ({share:.1%} of the variance)" in text
    assert "is not published" in text
    assert "Computational Ecology and Software 2, 103–123" in text
    assert not any(word in text for word in ("Missing", "varimax", "Kaiser", "left out", "encoded"))


def test_the_methods_state_the_outlier_test_whatever_it_found(measurements, analysed):
    rate = "as outlying at a false discovery rate of 0.05"
    text = methods(analysed(measurements, transform="log"))
    assert f"T² and the Q residual (Jackson 1991) marked no observation {rate}." in text
    assert "Jackson JE (1991)" in text
    assert "Hotelling's T² (Jackson 1991) marked" in methods(analysed(measurements, keep=8))
    measurements.loc[5, "a"] *= 20
    text = methods(analysed(measurements, transform="log"))
    assert f"marked 1 observation {rate}; none was left out for that." in text


def test_the_methods_follow_the_settings(measurements, analysed):
    frame = measurements.assign(same=1.0)
    frame.loc[[10, 11, 12], "a"] = np.nan
    frame.loc[20, list("abcdefgh")] = np.nan
    settings = {"transform": "log", "scale": "pareto", "missing": "median", "seed": 7, "alpha": 0.02}
    choices = {
        "max_row_missing": 0.5,
        "exclude": ("h",),
        "encode": ("group",),
        "drop_rows": (2, 1),
        "rotation": "varimax",
    }
    text = methods(analysed(frame, keep="variance", variance=0.9, **settings, **choices))
    for fact in (
        "57 observations and 9 variables",
        "h (excluded)",
        "same (constant)",
        "we left out 3: rows 1 and 2; those with over 50% missing",
        "log2-transformed.",
        "(3 cells, 0.66%) were filled with the variable's median",
        "Pareto-scaled",
        "We encoded group",
        "seed 7",
        "p > 0.02",
        "used the mean-filled table",
        "a target of 90% of the variance",
        "Psychometrika 23",
    ):
        assert fact in text


def test_the_methods_name_every_rule_and_admit_that_one_kept_nothing(measurements, analysed):
    rng = np.random.default_rng(1)
    noise = analysed(measurements.assign(**{name: rng.normal(size=60) for name in "abcdefgh"}))
    assert "kept none, so we describe 1 component" in methods(noise)
    rules = get_args(Rule)
    assert len({methods(noise.under(noise.options.changed(keep=rule))) for rule in rules}) == len(rules)
    assert "retain" not in methods(Quick(noise))


@pytest.mark.parametrize(
    ("view", "said", "unsaid"),
    [
        (
            {},
            ["Biplot of PC1 (", "60 observations, coloured by group", "data ellipses", "of 8 variables"],
            ["Rings"],
        ),
        ({"x": 2, "y": 3, "flip": (3,), "arrows": 0}, ["of PC2 (", "sign of PC3"], ["PC1", "Arrows"]),
        (
            {"colour": "a", "symbol": "group", "cutoff": 1},
            ["by a, with symbols for group"],
            ["llipse", "Arrows"],
        ),
        ({"outline": "hull", "arrows": 3, "selected": (4,)}, ["convex hulls", "of 3 variables", "Rings"], []),
        ({"biplot_scaling": "correlation", "colour": "(none)"}, ["covariances"], ["coloured", "Distances"]),
        ({"plot": "space"}, ["Three-dimensional", "and PC3 (", "of 8 variables"], ["llipse"]),
        ({"plot": "matrix", "keep": 4}, ["Pairwise", "and PC4 ("], ["Arrows", "PC5"]),
    ],
)
def test_the_caption_follows_the_view(view, said, unsaid, measurements, analysed):
    text = caption(analysed(measurements, **view))
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_the_command_repeats_the_analysis_in_a_shell(awkward_frame, awkward, analysed, tmp_path):
    awkward_frame[:5].to_csv(tmp_path / "new $rows.csv", index=False)
    analysis = analysed(
        awkward_frame,
        name="-it's $(here).csv",
        exclude=(awkward[0], awkward[5]),
        where=("group==1+1",),
        drop_rows=(2, 7),
        missing_codes=("-999",),
        scale="pareto",
        seed=3,
        keep=2,
        project=str(tmp_path / "new $rows.csv"),
        colour="group",
    )
    text = command(analysis)
    assert str(tmp_path) not in text
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    record = json.loads(
        subprocess.check_output(["sh", "-c", f"{text} --quick --json"], cwd=tmp_path, env=path)
    )
    assert record["variables"] == list(analysis.get(PREPARATION).prepared.variables)
    np.testing.assert_allclose(record["eigenvalues"], analysis.get(FIT).eigenvalues)
    assert record["p_values"] == analysis.get(TEST).p_values.tolist()
