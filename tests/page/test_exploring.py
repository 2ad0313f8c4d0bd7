import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_a_click_shows_the_row(opened, cancer):
    points = opened.trace("biplot", "M")
    at = int(np.argmax(points["x"]))
    opened.click_point("biplot", points["x"][at], points["y"][at])
    row = cancer.iloc[points["customdata"][at] - 1]
    assert opened.text(".selection h2") == str(row.id)
    assert f"mean radius {row['mean radius']}" in opened.text("#selection-body")


def test_lasso_exclude_and_undo(opened, make_visitor):
    x = np.concatenate([opened.trace("biplot", group)["x"] for group in "MB"])
    opened.page.hover("#biplot")
    opened.page.get_by_label("Lasso Select").click()
    corners = [opened.pixel("biplot", *corner) for corner in [(9, -9), (9, 9), (18, 9), (18, -9), (9.01, -9)]]
    opened.page.mouse.move(*corners[0])
    opened.page.mouse.down()
    for corner in corners[1:]:
        opened.page.mouse.move(*corner, steps=3)
    opened.changing(opened.page.mouse.up)
    count = int(opened.text(".selection h2").removesuffix(" rows selected"))
    assert np.sum(x > 9.1) <= count <= np.sum(x > 8.9)
    assert "SD higher" in opened.text("#selection-body")

    opened.click("Exclude and refit")
    assert f"{569 - count} observations" in opened.text(".about")
    assert f"{569 - count} observations" in make_visitor().open(opened.page.url).text(".about")
    assert "569 observations" in opened.click("Undo").text(".about")
    assert len(opened.trace("biplot", "selected")["x"]) == count
    opened.click("Clear the selection")
    assert not any(
        one.get("name") == "selected" or one.get("selectedpoints") for one in opened.traces("biplot")
    )
    assert opened.page.locator("#biplot .selectionlayer path").count() == 0


def test_names_never_overlap(visitor):
    visitor.example("Wine").page.click("#biplot-options summary")
    visitor.changing(visitor.page.get_by_label("Name the points").click)
    script = "(all) => all.filter((t) => t.textContent.trim()).map((t) => t.getBoundingClientRect().toJSON())"
    boxes = visitor.page.eval_on_selector_all("#biplot .annotation-text", script)
    assert len(boxes) > 13 + 5  # the variables, and some rows
    for at, a in enumerate(boxes):
        for b in boxes[:at]:
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] <= b["top"]
                or b["bottom"] <= a["top"]
            )
    x_unit, y_unit = visitor.plot("biplot", "[plot._fullLayout.xaxis._m, -plot._fullLayout.yaxis._m]")
    assert x_unit == pytest.approx(y_unit)

    # No arrow ends in this view, and no name keeps a point from being clicked.
    visitor.changing(lambda: visitor.page.evaluate("pcascope.address.change({ zoom: [-1, 1, -1, 1] })"))
    assert {"alcohol", "flavanoids"} <= set(
        visitor.page.locator("#biplot .annotation-text").all_text_contents()
    )
    assert not visitor.plot("biplot", "plot._fullLayout.annotations.some((a) => a.name && a.captureevents)")


def test_a_click_on_a_rule_is_used_by_the_other_tabs(opened):
    opened.tab("Components")
    bars = opened.traces("rules-chart")[0]
    names = opened.plot("rules-chart", "plot.layout.yaxis.ticktext")
    counts = dict(zip(names, bars["x"], strict=True))
    assert [counts[name] for name in ("Clear", "Clear + weaker", "Kaiser", "80% of the variance")] == [
        5,
        7,
        6,
        5,
    ]
    assert "0.832" in opened.reveal("#adequacy-table").text("#adequacy-table")  # psych::KMO
    opened.click_point("rules-chart", 3, names.index("Kaiser")).tab("Variables")
    expect(opened.page.locator(".meaning:visible")).to_have_count(6)
    assert "PC1 rises with mean concave points" in opened.text("#meanings")


def test_digits_clusters_recover_the_digits(visitor):
    visitor.example("Digits").tab("Groups").unfold("Find clusters")
    assert visitor.text("#cluster-answer").startswith("3 clusters")
    agreement = visitor.text("#cluster-tables").partition("Rand index): ")[2][:4]
    assert float(agreement) > 0.75
    visitor.click_point("association-map", 2, 0)
    assert visitor.query() == {"colour": ["digit"], "y": ["3"]}


def test_new_rows_are_projected_and_predicted(visitor, cancer):
    training, new = cancer[:400], cancer[400:].drop(columns="diagnosis")
    visitor.upload(training).tab("Observations").attach("Project a second table", new)
    assert "of 169 new rows" in visitor.text("#projection-body")
    points = visitor.click("See them in the biplot").trace("biplot", "New rows")
    model = make_pipeline(StandardScaler(), PCA(2)).fit(training.iloc[:, 2:])
    expected = model.transform(new.iloc[:, 1:]) * np.sqrt(399 / 400)
    assert np.c_[points["x"], points["y"]] == pytest.approx(expected, abs=1e-4)

    visitor.tab("Predict").pick("target", "diagnosis")
    assert "predicts it" in visitor.text("#performance-answer")
    predicted = pd.read_csv(io.BytesIO(visitor.download("Download all")))
    assert np.mean(predicted.iloc[:, -1].to_numpy() == cancer.diagnosis[400:].to_numpy()) > 0.93


def test_hundreds_of_groups_and_groups_of_one(visitor):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(900, 3)).round(3), columns=list("abc"))
    frame["town"] = [f"town {n}" for n in rng.integers(300, size=900)]
    frame["kind"] = ["lone", "pair", "pair", *["many"] * 897]
    visitor.upload(frame)
    assert [len(visitor.trace("biplot", name)["x"]) for name in ("lone", "pair", "many")] == [1, 2, 897]
    visitor.pick("colour", "town")
    assert f"The {frame.town.nunique()} groups share colours" in visitor.text("#biplot-note")
    assert sorted(town for trace in visitor.traces("biplot") for town in trace["hovertext"]) == sorted(
        frame.town
    )


def test_a_huge_table_is_a_declared_sample_that_keeps_its_outlier_and_refines_on_zoom(visitor):
    values = np.random.default_rng(0).normal(size=(210_000, 3)).round(2)
    values[1234] = 7
    visitor.upload(pd.DataFrame(values + values[:, :1], columns=list("abc")).round(2))
    assert "Showing 30,000 of 210,000 rows" in visitor.text("#biplot-note")
    assert visitor.plot("biplot", "plot.data[0].customdata.includes(1235)")
    near_centre = "plot.data[0].x.filter((x, at) => Math.hypot(x, plot.data[0].y[at]) < 0.2).length"
    before = visitor.plot("biplot", near_centre)
    visitor.changing(
        lambda: visitor.page.evaluate("pcascope.address.change({ zoom: [-0.3, 0.3, -0.3, 0.3] })")
    )
    assert visitor.plot("biplot", near_centre) > 2 * before
