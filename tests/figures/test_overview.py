import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

from pcascope.analysis.notices import InputError
from pcascope.components.live import Lookup
from pcascope.views.caption import caption
from pcascope.views.scene import scene_of
from pcascope.views.tracking import TrackedAnalysis


def traces(figure):
    current = (trace.current if isinstance(trace, Lookup) else trace for trace in figure.data)
    return {trace.get("name"): trace for trace in current}


def arrow_names(figure):
    passing = figure.arrows[-1]
    return [passing.rows.columns["id"][at] for at in passing.positions.current]


def noise(rows, columns):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(rows, columns))).add_prefix("v")


def test_the_target_line_lies_in_a_plot_of_its_own_and_a_retest_is_joined_to_its_first_test(analysed, filled):
    analysis = analysed(load_breast_cancer(as_frame=True).data)
    layout = filled("scree", analysis)["scree"].layout
    assert layout["shapes"][0]["yref"] == "y2"
    assert layout["yaxis"]["domain"][1] < layout["yaxis2"]["domain"][0]
    drawn = traces(filled("pvalues", analysis)["pvalues"])
    first, second = drawn["Weaker"], drawn["Retested without the stronger ones"]
    assert list(first["x"]) == list(second["x"]) == [6, 7]
    assert min(first["y"]) > 0.05 >= max(second["y"])
    assert drawn[None]["y"].reshape(2, 3)[:, :2].T.tolist() == [list(first["y"]), list(second["y"])]


def test_a_wide_table_lists_its_strongest_and_draws_all_that_pass_a_high_cutoff(analysed, filled):
    rng = np.random.default_rng(0)
    # Without scaling, the longest arrows are those of the noisy columns, which fail the cut-off.
    factor = rng.normal(size=(40, 1))
    faithful, large = factor + 0.01 * rng.normal(size=(40, 39)), 5 * (factor + rng.normal(size=(40, 300)))
    frame = pd.DataFrame(np.c_[faithful, large]).add_prefix("gene")
    usual = analysed(frame, scale="none")
    assert arrow_names(filled("biplot", usual)["biplot"]) == []
    centred = frame - frame.mean()
    strongest = frame.columns[np.abs(np.linalg.svd(centred, full_matrices=False)[2][0]).argmax()]
    (line,) = filled("axes_meaning", usual)["biplot-strongest"].current  # PC2 is noise
    assert f": {strongest}," in str(line)
    raised = filled("biplot", analysed(frame, scale="none", cutoff=0.99))["biplot"]
    assert set(arrow_names(raised)) == set(frame.columns[:39])


def test_axes_of_noise_are_called_so_and_not_interpreted(analysed, filled, sites):
    analysis = analysed(noise(50, 60))
    slots = filled("axes_meaning", analysis)
    assert slots["biplot-noise"].current.startswith("PC1 and PC2 do not stand out from noise")
    assert slots["biplot-strongest"].current == []
    assert slots["biplot-noise"].current in caption(analysis)
    assert filled("axes_meaning", analysed(sites))["biplot-noise"].current == ""
    third = filled("axes_meaning", analysed(sites, y=3))["biplot-noise"].current
    assert third == "PC3 does not stand out from noise."


def test_a_matrix_has_loadings_only_and_untested_is_not_noise(analysed, filled, sites):
    correlations = sites.drop(columns="site").corr()
    analysis = analysed(correlations.reset_index(names="variable"))
    scene = scene_of(TrackedAnalysis(analysis))
    values, vectors = np.linalg.eigh(correlations)
    assert len(scene.points) == 0
    assert np.abs(scene.arrows.tips) == pytest.approx(np.abs(vectors * np.sqrt(values))[:, :-3:-1], abs=1e-3)
    assert filled("axes_meaning", analysis)["biplot-noise"].current == ""
    assert caption(analysis).startswith("Loadings on PC1")
    with pytest.raises(InputError, match="sample size"):
        filled("pvalues", analysis)


def test_paths_follow_the_dates_and_dates_colour_by_a_scale(analysed, filled):
    frame = noise(60, 4).assign(
        patient=np.repeat([f"p{n}" for n in range(15)], 4),
        date=pd.date_range("2024-01-20", periods=60, freq="3D").strftime("%d/%m/%Y"),
    )
    frame = frame.sample(frac=1, random_state=0, ignore_index=True)
    days = pd.to_datetime(frame.date, dayfirst=True).to_numpy()
    analysis = analysed(frame, join="patient", colour="date")
    start, end = scene_of(TrackedAnalysis(analysis)).extras.paths.steps.T
    assert len(start) == 15 * 3
    assert frame.patient[start].tolist() == frame.patient[end].tolist()
    assert set(days[end] - days[start]) == {np.timedelta64(3, "D")}
    assert "Lines join the rows of each patient, in the order of date." in caption(analysis)
    marker = filled("biplot", analysis)["biplot"].data[-1]["marker"]
    assert marker["color"] == pytest.approx((days - days.min()) / np.timedelta64(1, "s"))
    assert marker["colorbar"]["ticktext"][::4] == ["20/01/2024", "15/07/2024"]


def test_the_caption_and_the_colours_follow_hidden_groups_and_ignored_columns(analysed, filled, sites):
    text = caption(analysed(sites, hidden_groups=("site:east",)))
    assert "Points are 40 of the 60 observations" in text
    assert "The rows of east were analysed, but are not shown." in text
    ignored = analysed(sites, exclude=("site",), colour="site")
    assert "groups" not in filled("biplot", ignored)["biplot"].data[-1]
    assert "coloured" not in caption(ignored)


def test_a_second_exclusion_is_counted_with_the_first(analysed, filled, sites):
    card = str(filled("selection", analysed(sites, drop_rows=(1, 2, 3), selected=(3,)))["selection-body"])
    assert "Refitted without 3 rows" in card
    assert "Undo the last 1" in card


def test_many_new_rows_are_a_sample_beneath_the_points(analysed, filled, sites, tmp_path):
    pd.concat([sites] * 50).to_csv(tmp_path / "new.csv", index=False)
    slots = filled("biplot", analysed(sites, project=str(tmp_path / "new.csv"), outline="none"))
    new, points = slots["biplot"].data
    assert (new["name"], len(new["x"]), len(points["x"])) == ("New rows", 1_000, 60)
    assert "1,000 of the 3,000 new rows" in slots["biplot-note"][0]


def test_the_axes_carry_names_and_the_rotation(analysed, filled, sites):
    layout = filled("biplot", analysed(sites, rotation="varimax", name=("1=Wealth",)))["biplot"].layout
    assert layout["xaxis"]["title"]["text"].startswith("Wealth (RC1, ")
    assert layout["yaxis"]["title"]["text"].startswith("RC2 (")


def test_in_space_arrows_that_lie_together_share_a_name_and_titles_show_no_codes(analysed, filled):
    analysis = analysed(load_wine(as_frame=True).data, plot="space", name=("1=R&D",))
    scene = filled("biplot", analysis)["biplot"].layout["scene"]
    named = {annotation["text"] for annotation in scene["annotations"].current}
    assert (len(named), len(named & {"ash", "alcalinity_of_ash"})) == (3, 1)
    assert scene["xaxis"]["title"]["text"].startswith("R&D (PC1")
