"""The design is guessed from the table, and options overrule the guess."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from benchmarks.design_accuracy import ALL_DESIGNS
from benchmarks.designs import ORDINARY, autoregressive, dates
from benchmarks.measuring import analysed
from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.observations import VALIDATION
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import TIERS

GUESSES = {
    "independent": ("independent", None, None),
    "sorted by class": ("independent", None, None),
    "sorted by class, dated": ("independent", None, None),
    "daily readings": ("series", None, "date"),
    "series without dates": ("series", None, None),
    "several series": ("series", "place", "date"),
    "alternating series": ("series", None, "date"),
    "weekly rhythm": ("series", None, "date"),
    "hours as numbers": ("series", None, "hour"),
    "running number": ("series", None, "id"),
    "unequal subjects": ("repeated", "donor", None),
    "unnamed subjects": ("repeated", "who", None),
    "subjects as numbers": ("repeated", "ID", None),
    "tanks as numbers": ("repeated", "tank", None),
    "triplicates": ("repeated", "sample", None),
    "unlabelled triplicates": ("repeated", None, None),
    "2 to 4 unlabelled replicates": ("repeated", None, None),
}


def table(name, *, wide=False, strength=0, shuffled=True):
    return ALL_DESIGNS[name](np.random.default_rng(1), wide, strength, shuffled=shuffled)


@pytest.mark.parametrize("wide", [False, True], ids=["tall", "wide"])
@pytest.mark.parametrize("name", GUESSES)
def test_the_guess_beside_a_factor(name, wide):
    design = analysed(table(name, wide=wide, strength=ORDINARY)).get(DESIGN)
    assert (design.rows, design.subject, design.time) == GUESSES[name]


@pytest.mark.parametrize(
    ("load", "clear"), [(datasets.load_iris, 1), (datasets.load_wine, 3), (datasets.load_breast_cancer, 5)]
)
def test_real_tables_of_independent_rows_keep_their_components(load, clear):
    analysis = analysed(load(as_frame=True).data, permutations=199)
    assert analysis.get(DESIGN).independent
    assert analysis.get(TIERS).counts(0.05)[0] == clear


def test_replicates_without_labels_are_put_in_their_sets():
    rng = np.random.default_rng(0)
    sets = rng.permutation(np.repeat(np.arange(30), rng.integers(2, 5, 30)))
    values = rng.normal(size=(30, 15))[sets] + 0.1 * rng.normal(size=(len(sets), 15))
    units = analysed(pd.DataFrame(values).add_prefix("x")).get(DESIGN).units
    assert np.array_equal(units[:, None] == units, sets[:, None] == sets)


def test_replicates_of_named_conditions_are_not_subjects():
    frame = table("unlabelled triplicates", wide=True).drop(columns="group")
    assert not analysed(frame).get(DESIGN).independent
    conditions = [f"drug {'ABCDEFGHIJ'[row // 3]}" for row in range(len(frame))]
    assert analysed(frame.assign(treatment=conditions)).get(DESIGN).independent


def test_a_measured_time_does_not_make_a_series():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=["a", "b", "c", "time"])
    assert analysed(frame).get(DESIGN).independent


def weak_series():
    """Only y and z follow their own past, and it takes both to show it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 6)).round(3), columns=list("abcdef"))
    frame[["y", "z"]] = autoregressive(rng, 200, 2, 0.75)
    return frame.assign(date=dates(np.arange(200)), wind=rng.choice(["north", "east", "south", "west"], 200))


@pytest.mark.parametrize(
    "roles",
    [
        {"target": "y"},
        {"label": "y"},
        {"metadata": ("y",)},
        {"exclude": ("y", "z")},
        {"encode": ("wind",), "target": "y"},
        {"target": "y", "transform": "normal", "missing": "drop"},
    ],
    ids=str,
)
def test_the_roles_of_columns_leave_the_guess_alone(roles):
    frame = weak_series()
    assert analysed(frame.drop(columns="y")).get(DESIGN).independent
    assert analysed(frame).get(DESIGN).allowance == "a series in order of date"
    assert analysed(frame, **roles).get(DESIGN).allowance == "a series in order of date"


def test_a_series_is_predicted_from_its_past_whatever_its_target_is_called():
    named = analysed(weak_series().rename(columns={"y": "outcome"}), keep=2)
    assert named.get(DESIGN).rows == "series"
    assert named.get(VALIDATION).rows == 200 - 34  # the first sixth is only learned from


def test_subjects_that_are_numbered_stay_subjects_once_they_are_set_aside():
    frame = table("tanks as numbers", strength=ORDINARY)
    assert analysed(frame, metadata=("tank",)).get(DESIGN).subject == "tank"


def test_a_target_is_prepared_like_the_variables_before_it_counts():
    frame = weak_series().assign(batch=np.repeat(list("pqrstuvwxy"), 20))
    frame[["y", "z"]] = np.random.default_rng(1).normal(size=(200, 2)) + np.arange(200)[:, None] // 20 % 2 * 9
    assert analysed(frame, target="y", remove=("batch",)).get(DESIGN).independent


def test_a_file_sorted_by_its_target_is_no_series():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=list("abcy"))
    assert analysed(frame.sort_values("y", ignore_index=True), target="y").get(DESIGN).independent


def test_a_column_that_cannot_be_prepared_can_be_set_aside():
    frame = weak_series()
    frame[list("bcdefyz")] += 10
    assert analysed(frame, transform="clr", exclude=("a",)).get(DESIGN).rows == "series"


def test_options_overrule_the_guess():
    visits, noise = table("repeated visits"), table("sorted by class, dated")
    assert analysed(visits).get(DESIGN).allowance == "4 rows per patient"
    assert analysed(visits, rows="independent").get(DESIGN).independent
    assert analysed(noise, rows="series").get(DESIGN).allowance == "a series in order of date"
    assert analysed(noise, subject="group").get(DESIGN).allowance == "60 rows per group"


def test_a_design_that_cannot_be_is_refused():
    frame = table("repeated visits")
    with pytest.raises(InputError, match=r"no column named “patent”.*patient"):
        analysed(frame, subject="patent").get(DESIGN)
    with pytest.raises(InputError, match="No column repeats"):
        analysed(table("independent").filter(like="x"), rows="repeated").get(DESIGN)


@pytest.mark.parametrize(
    ("name", "label", "rows"),
    [("triplicates", "Average the replicates", 30), ("drifting levels", "Analyse the changes", 119)],
)
def test_an_offer_leads_to_its_table_and_then_goes(name, label, rows):
    frame = table(name, strength=ORDINARY)
    (notice,) = analysed(frame).get(DESIGN).notices
    (remedy,) = notice.remedies
    taken = analysed(frame, permutations=99, **remedy.options)
    assert remedy.label == label
    assert len(taken.get(PREPARATION).prepared.rows) == rows
    assert taken.get(TIERS).counts(0.05)[0] == 1
    assert not taken.get(DESIGN).notices
