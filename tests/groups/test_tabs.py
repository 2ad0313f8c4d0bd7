"""What the Groups, Observations and Predict tabs show."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from benchmarks.designs import DESIGNS
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations import prediction
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.observations import ASSOCIATIONS, VALIDATION
from pcascope.analysis.table import Source
from pcascope.components.slots import Figure
from pcascope.exports import groups as exported
from pcascope.views.comparison import whole_biplot
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis
from tests.preparing.tables import factor_data

SITES = np.repeat(["hill", "marsh", "wood"], 20)
STUDY = pd.DataFrame(factor_data(60) + 4 * np.outer(SITES == "marsh", np.eye(8)[2])).add_prefix("x")
STUDY = STUDY.assign(site=SITES, batch=["one", "two"] * 30, area=np.char.upper(SITES))
ABOUT_ROWS = (
    *("group_verdict", "comparison", "comparison_details", "group_scores", "associations", "removal"),
    *("differences", "one_variable", "heat_map", "clusters", "outliers", "blame", "projection"),
)


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(prediction, "VALIDATED_TREES", 3)
    monkeypatch.setattr(prediction, "FINAL_TREES", 3)


def analysed(frame=STUDY, new=None, **options):
    attached = {} if new is None else {"new": Source(new, "new")}
    settings = Options(permutations=199, project="new" if attached else None, **options)
    return LocalAnalysis(Source(frame, "study"), settings, Limits(), attached)


def shown(analysis, *panels):
    fills = (all_panels()[name](TrackedAnalysis(analysis)) for name in panels)
    return {slot: value for fill in fills for slots in fill for slot, value in slots.items()}


def text(part):
    if isinstance(part, list | tuple):
        return "".join(map(text, part))
    for inner in ("current", "children"):
        if hasattr(part, inner):
            return text(getattr(part, inner))
    return "" if part is None else str(part)


def test_boxes_hold_each_groups_quartiles_of_the_variable_that_differs_most():
    slots = shown(analysed(colour="site"), "differences", "one_variable")
    assert slots["difference-bars"].on_click[0] == {"variable_shown": "x2"}
    assert "higher in marsh" in text(slots["one-variable-answer"])
    boxes = [trace for trace in slots["one-variable-plot"].data if trace["type"] == "box"]
    expected = STUDY.groupby("site").x2.quantile([0.25, 0.5, 0.75]).to_numpy()
    assert [box[part][0] for box in boxes for part in ("q1", "median", "q3")] == pytest.approx(expected)


def test_a_renamed_group_keeps_its_name_in_the_pairs():
    slots = shown(analysed(colour="site", group_name=("site:marsh=Fen",)), "comparison_details")
    assert "hill – Fen" in text(slots["comparison-tables"])


@pytest.mark.parametrize("selected", [(1,), range(21, 41)])
def test_a_renamed_variable_keeps_its_name_in_the_selection(selected):
    slots = shown(analysed(selected=tuple(selected), rename=("x2=Nitrate",)), "selection")
    assert "Nitrate" in text(slots["selection-body"])


def test_a_version_is_compared_with_its_own_names_and_labels():
    figure = whole_biplot(analysed(rename=("x2=Nitrate",), named_rows=(7,)))
    assert "Nitrate" in figure.arrows[-1].rows.columns["text"]
    assert figure.labels[0].columns["text"] == ["Row 7"]


def test_without_a_column_of_groups_those_in_the_names_are_offered():
    names = [f"{site}_{number}" for number, site in enumerate(SITES)]
    analysis = analysed(STUDY.filter(like="x").assign(sample=names))
    with pytest.raises(InputError, match="names seem to hold groups: hill, marsh and wood") as refusal:
        shown(analysis, "comparison")
    (remedy,) = refusal.value.notice.remedies
    slots = shown(analysis.under(analysis.options.changed(**remedy.options)), "comparison")
    assert text(slots["comparison-answer"]).startswith("The groups of “Name part 1” differ")
    with pytest.raises(InputError, match="Choose a column of groups"):
        shown(analysed(STUDY.filter(like="x")), "comparison")


def test_only_what_leaves_the_groups_alone_is_offered_for_removal():
    assert text(shown(analysed(colour="site"), "associations")["removals"]) == "Remove batch"


def test_scores_are_drawn_in_the_order_of_time():
    frame = DESIGNS["daily readings"](np.random.default_rng(0), False, 1, shuffled=True)
    line = shown(analysed(frame, target="outcome"), "scores_in_time")["scores-in-time"].data[0]
    assert pd.to_datetime(line["x"], unit="ms").tolist() == sorted(pd.to_datetime(frame.date))


def test_many_dates_are_tested_for_a_trend():
    frame = DESIGNS["daily readings"](np.random.default_rng(0), False)
    frame["x3"] += np.arange(120) / 2
    found = exported.differences(analysed(frame, groups="date", target="outcome")).to_pylist()[0]
    assert (found["variable"], found["slope"]) == ("x3", pytest.approx(0.5, abs=0.02))


def test_on_noise_every_card_says_so():
    noise = STUDY.assign(**pd.DataFrame(np.random.default_rng(1).normal(size=(60, 8))).add_prefix("x"))
    said = {slot: text(value) for slot, value in shown(analysed(noise, colour="site"), *ABOUT_ROWS).items()}
    assert "do not differ beyond chance" in said["group-verdict-text"]
    assert said["difference-answer"] == "No single variable differs beyond chance."
    assert said["association-answer"] == "No column is linked to a component beyond chance."
    assert said["outlier-answer"] == "No outliers among 60 rows."
    assert "but no outlier" in said["blame-answer"]
    assert "No clusters" in said["cluster-answer"]
    for note in ("group-scores-note", "association-note", "heat-map-note", "outlier-note"):
        assert said[note].startswith("No component is real")


def test_a_correlation_matrix_gets_nothing_that_needs_rows():
    analysis = analysed(STUDY.filter(like="x").corr().reset_index(), sample_size=60)
    for name in (*ABOUT_ROWS, "performance"):
        with suppress(InputError):
            assert not any(isinstance(value, Figure) for value in shown(analysis, name).values())
    assert (exported.groups_record(analysis), exported.cluster_count(analysis)) == (None, None)
    assert exported.outlier_columns(analysis) == {}


def test_a_new_row_that_does_not_fit_names_its_variable():
    new = STUDY[:3].assign(x5=STUDY.x5[:3] - [0, 30, 0])
    slots = shown(analysed(new=new, keep=2), "projection")
    assert "1 of 3 new rows does not fit" in text(slots["projection-body"])
    assert "does not fitx5 low" in text(slots["projection-list"])
    points, (_, q_limit) = slots["projection-map"].data[1], slots["projection-map"].layout["shapes"]
    assert (points["y"] > q_limit["y0"].current).tolist() == [False, True, False]


def test_predict_follows_the_number_kept_and_warns_as_projection_does():
    analysis = analysed(new=STUDY.drop(columns=["x0", "site"]), target="site", keep=3)
    slots = shown(analysis, "performance", "predictions")
    assert "on 3 components" in slots["performance-answer"]
    assert "on 3 components" in text(slots["predictions-body"])
    assert "x0" in text(slots["predictions-body"])
    counts = np.reshape([*map(int, slots["performance-errors"].data[1]["text"])], (3, 3))
    assert counts.sum(axis=1).tolist() == [20, 20, 20]
    assert f"accuracy {np.trace(counts) / 60:.1%}" in slots["performance-answer"]


def test_labels_given_to_patients_at_random_are_not_predicted():
    frame = DESIGNS["triplicates"](np.random.default_rng(0), False).drop(columns="outcome")
    guessed = analysed(frame, target="group", keep=8)
    naive = guessed.under(guessed.options.changed(rows="independent"))
    assert guessed.get(DESIGN).rows == "repeated"
    assert [each.get(VALIDATION).any_beats_baseline for each in (naive, guessed)] == [True, False]


def test_nor_are_they_linked_to_a_component():
    def linked(seed, **options):
        frame = DESIGNS["triplicates"](np.random.default_rng(seed), False).drop(columns="outcome")
        found = analysed(frame, keep=1, **options).get(ASSOCIATIONS)
        return found.p_values[found.columns.index("group")].min() <= 0.05

    assert sum(linked(seed, rows="independent") for seed in range(8)) >= 4
    assert sum(linked(seed) for seed in range(8)) <= 1
