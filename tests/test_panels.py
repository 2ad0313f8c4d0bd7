"""Every panel gives something to show, or a reason, on the smallest tables in every view."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import pcascope.callbacks.downloads  # noqa: F401  (both register panels)
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, listed
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.notices import all_notices, standardised_count
from pcascope.components.figures.text import short
from pcascope.components.widgets import aligned
from pcascope.components.wire import Packer
from pcascope.exports.methods import methods
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis

TABLES = {
    "one component": "a,b\n1.5,3\n2,4\n3.5,7\n2.5,5\n5,10\n",
    "three rows": "a,b\n1.1,2\n2,4.5\n3,5\n",
}
VIEWS = [
    {"plot": "space", "rotation": "varimax", "selected": (1,), "clustering": "ward", "log_scree": True},
    {"plot": "matrix", "selected": (1, 2), "colour": "(cluster)", "keep": "map"},
    {"supplementary": True, "find": "1", "biplot_scaling": "correlation", "scale": "none", "x": 9},
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_no_panel_breaks(tmp_path, text, view):
    (path := tmp_path / "table.csv").write_text(text)
    analysis, filled = LocalAnalysis(path, Options(permutations=99, **view), Limits()), set()
    for fill in all_panels().values():
        with suppress(InputError):
            for slots in fill(TrackedAnalysis(analysis)):
                to_json_plotly([Packer().slot(value) for value in slots.values()])
                filled |= slots.keys()
    assert {"verdict-text", "biplot", "scree", "pvalues", "variable-grid", "export-caption"} <= filled


@pytest.fixture
def filled(tmp_path):
    def fill(name, frame, **options):
        frame.round(4).to_csv(path := tmp_path / "table.csv", index=False)
        ask = TrackedAnalysis(LocalAnalysis(path, Options(permutations=99, **options), Limits()))
        return {slot: value for slots in all_panels()[name](ask) for slot, value in slots.items()}

    return fill


def two_blocks(rows, strength):
    rng = np.random.default_rng(0)
    values = strength * np.tile(rng.normal(size=(rows, 2)), 3) + rng.normal(size=(rows, 6))
    return pd.DataFrame(values, columns=["a1", "b1", "a2", "b2", "a3", "b3"])


@pytest.mark.parametrize(("strength", "word"), [(1, "Yes"), (0.2, "Only just")])
def test_a_real_but_slight_component_is_not_oversold(filled, strength, word):
    frame = two_blocks(10_000, strength)
    share = np.linalg.eigvalsh(frame.corr())[-1] / 6
    assert filled("adequacy", frame)["adequacy-answer"].current.startswith(f"{word}. PC1 holds {share:.1%}")


def test_a_share_that_differs_from_the_plots_says_why(filled):
    frame = two_blocks(200, 2)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.2)
    share = np.linalg.eigvalsh(frame.fillna(frame.mean()).corr())[-1] / 6
    answer = filled("adequacy", frame, missing="iterative")["adequacy-answer"].current
    assert f"with its gaps at the mean, PC1 holds {share:.1%}" in answer


def test_rows_that_dwarf_the_others_are_never_called_no_outliers(filled):
    frame = two_blocks(12, 1)
    frame.loc[[3, 7]] += 12
    assert "Rows 4 and 8 dwarf the others" in str(filled("verdict", frame)["verdict-text"])
    answer = filled("outliers", frame)["outlier-answer"][0].current
    assert answer.startswith("Rows 4 and 8 dwarf the others.")
    assert "It dwarfs the others" in str(filled("blame", frame, selected=(4,))["blame-answer"])


@pytest.mark.parametrize("strength", [0, 2])
def test_unit_variance_is_offered_only_where_it_finds_more(tmp_path, strength):
    frame = two_blocks(200, strength).assign(large=np.random.default_rng(1).normal(size=200) * 1000)
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    analysis = LocalAnalysis(path, Options(permutations=99, scale="none"), Limits())
    assert standardised_count(analysis) == strength
    assert any("At unit variance" in notice.text for notice in all_notices(analysis)) == bool(strength)


def test_a_matrix_without_its_sample_size_names_the_rule_in_use(filled):
    matrix = two_blocks(200, 2).corr().reset_index()
    assert filled("keep", matrix)["keep-note"].current.startswith("Using 2 components, by Kaiser's rule")


def test_a_series_whose_labels_are_years_is_plotted_against_them(filled):
    frame = two_blocks(30, 1).cumsum().T.set_axis(range(1990, 2020), axis=1).reset_index(names="indicator")
    figure = filled("scores_in_time", frame, observations="columns", rows="series")["scores-in-time"]
    assert figure.layout["xaxis"]["title"]["text"] == "Year"
    assert list(figure.data[-1]["x"]) == list(range(1990, 2020))


def test_the_methods_give_the_prediction_that_the_tab_shows(tmp_path, filled):
    answer = filled("performance", two_blocks(40, 2), target="a1")["performance-answer"]
    model, score = re.match(r"The (.*) predicts it: R² ([\d.]+),", answer).groups()
    text = methods(LocalAnalysis(tmp_path / "table.csv", Options(permutations=99, target="a1"), Limits()))
    assert "Predictions of “a1” were cross-validated in 5 folds" in text
    assert f"a {model}, reached an R² of {score}," in text


def test_rotated_loadings_are_listed_in_blocks(filled):
    grid = filled("variables", two_blocks(200, 2), rotation="varimax")["variable-grid"]
    assert "".join(name[0] for name in grid.rows.columns["name"]) in ("aaabbb", "bbbaaa")


def test_prediction_offers_the_text_that_it_does_not_use(filled):
    frame = two_blocks(40, 2).assign(shop=["kiosk", "market"] * 20)
    (advice,) = filled("performance", frame, target="a1")["performance-advice"]
    assert "do not use the text in shop" in str(advice)
    assert '"roles": {"shop": "category"}' in str(advice)
    assert filled("performance", frame, target="a1", encode=("shop",))["performance-advice"] == []


def test_a_long_name_keeps_both_ends_or_its_level():
    assert short("concentration of nitrate, upper", 16) == "concentrat…upper"
    assert short("kind of shop: corner kiosk", 20) == "kind …: corner kiosk"


def test_a_list_names_its_last_item_rather_than_one_more():
    assert [listed("abcd"[:count], 2) for count in (3, 4)] == ["a, b and c", "a, b and 2 more"]


def test_a_column_of_numbers_has_one_number_of_decimals():
    assert aligned([1657.9, 686.115, -0.01], 5) == ["1,657.9", "686.1", "0.0"]
    assert aligned([0.0, float("nan")], 3, "+") == ["+0.00", "+nan"]
    assert aligned([2e-9, -1e-10], 2) == ["2.0e-09", "-1.0e-10"]
