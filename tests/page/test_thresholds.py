"""While a slider is held, the panels follow and the server hears nothing."""

import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


def line_height(visitor, slot):
    return visitor.plot(slot, "plot.layout.shapes[0].y0")


def arrow_count(visitor, slot="biplot"):
    return visitor.plot(
        slot, "plot.layout.shapes.reduce((sum, s) => sum + (s.path?.split('M0,0L').length ?? 1) - 1, 0)"
    )


@pytest.fixture(scope="module")
def marginal():
    """One correlation, whose p-value lies between 0.05 and 0.2."""
    values = np.random.default_rng(0).normal(size=(100, 2))
    basis = np.linalg.qr(values - values.mean(axis=0))[0]
    return pd.DataFrame({"a": basis[:, 0], "b": 0.165 * basis[:, 0] + np.sqrt(1 - 0.165**2) * basis[:, 1]})


def test_alpha(visitor, marginal):
    visitor.upload(marginal)
    assert "No component" in visitor.text("#verdict")
    visitor.requests.clear()
    alpha = visitor.hold_slider("alpha", 0.95)
    assert alpha > 0.2
    assert f"1 component stands out from shuffled data (p ≤ {alpha})" in visitor.text("#verdict")
    assert line_height(visitor, "pvalues") == alpha
    assert visitor.trace("scree", "Clear")["x"] == visitor.trace("pvalues", "Clear")["x"] == [1]
    visitor.page.mouse.up()
    visitor.settle()
    assert visitor.requests == []


def test_variance_target(opened, cancer):
    opened.requests.clear()
    target = opened.hold_slider("variance", 0.96)
    shares = np.linalg.eigvalsh(cancer.iloc[:, 2:].corr())[::-1].cumsum() / 30
    needed = int(np.sum(shares < target)) + 1
    assert needed > 5
    assert f"Reaching {target:.0%} takes {needed} components" in opened.text("#verdict")
    assert line_height(opened, "scree") == pytest.approx(100 * target)
    assert opened.trace("scree", "Target reached")["x"] == [needed]
    assert opened.requests == []


def test_loading_cutoff(opened, cancer):
    values, vectors = np.linalg.eigh(cancer.iloc[:, 2:].corr())
    loadings = np.abs(vectors * np.sqrt(values))[:, ::-1]
    assert arrow_count(opened) == np.sum(loadings[:, :2].max(axis=1) >= 0.4)
    opened.requests.clear()
    cutoff = opened.hold_slider("cutoff", 0.85)
    assert 0 < arrow_count(opened) == np.sum(loadings[:, :2].max(axis=1) >= cutoff) < 15
    assert opened.requests == []
    opened.page.mouse.up()

    opened.tab("Variables").grid("variable-grid")
    opened.requests.clear()
    cutoff = opened.hold_slider("cutoff", 0.92)
    passing = int(np.sum(loadings[:, :5].max(axis=1) >= cutoff))
    expect(opened.page.locator("#variable-grid [col-id=name].ag-cell")).to_have_count(passing)
    assert opened.text("#variable-note").startswith(f"{passing} of 30")
    assert [request.url for request in opened.requests if request.method == "POST"] == []


def test_a_threshold_that_changes_the_number_kept_reaches_the_other_tabs(opened):
    opened.select("keep", "variance").tab("Variables")
    expect(opened.page.locator(".meaning:visible")).to_have_count(5)
    opened.hold_slider("variance", 0.5)
    opened.page.mouse.up()
    expect(opened.page.locator(".meaning:visible")).to_have_count(2)


def test_settings_ask_only_for_the_panels_that_depend_on_them(opened):
    def asked():
        bodies = [request.post_data_json for request in opened.requests if request.method == "POST"]
        opened.requests.clear()
        return {body.get("panel") for body in bodies}

    opened.requests.clear()
    opened.type("permutations", "199")
    assert opened.trace("pvalues", "Clear")["y"] == [1 / 200] * 5
    assert not asked() & {"biplot", "shape"}
    opened.select("x", "3")
    assert asked() == {"biplot", "axes_meaning"}
    opened.select("scale", "none")
    assert opened.trace("scree", "Cumulative")["y"][0] == pytest.approx(98.2045, abs=1e-3)


def test_a_new_colouring_does_not_send_the_points_again(visitor):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(6000, 4)).round(3), columns=list("abcd"))
    visitor.upload(frame.assign(site=rng.choice(["x", "y"], 6000), batch=rng.choice(list("pqr"), 6000)))
    other = "site" if "batch" in visitor.text("#colour") else "batch"
    with visitor.page.expect_response(lambda response: response.request.method == "POST") as response:
        visitor.pick("colour", other)
    assert len(json.dumps(response.value.json())) < 6000 * 4 * 2.5  # the codes, but no coordinates
    points = [trace for trace in visitor.traces("biplot") if trace["mode"] == "markers"]
    assert {trace["type"] for trace in points} == {"scattergl"}
    assert sum(len(trace["x"]) for trace in points) == 6000


def test_a_typed_threshold_is_used_as_meant_or_refused(opened, cancer):
    shares = np.linalg.eigvalsh(cancer.iloc[:, 2:].corr())[::-1].cumsum() / 30
    for typed, shown, target in (("90", "90%", 0.9), ("0.955", "95.5%", 0.955), ("0,6", "60%", 0.6)):
        opened.type_threshold("variance", typed)
        assert opened.page.input_value("#variance [type=text]") == shown
        assert opened.query() == {"variance": [str(target)]}
        assert f"Reaching {shown} takes {np.sum(shares < target) + 1} components" in opened.text("#verdict")
    for typed in ("0.5", "-1", "0", "much"):
        opened.type_threshold("alpha", typed)
        assert f"up to 0.25, so “{typed}” was not used" in opened.text("#toast")
        assert opened.page.input_value("#alpha [type=text]") == "0.05"
    assert opened.type_threshold("alpha", "1 %").query()["alpha"] == ["0.01"]

    opened.reveal("#permutations").page.fill("#permutations", "5")
    opened.page.press("#permutations", "Tab")
    expect(opened.page.locator("#toast")).to_contain_text("Permutations was not changed")
    expect(opened.page.locator("#permutations")).to_have_value("999")
    opened.page.fill("#permutations", "")
    opened.page.press("#permutations", "Tab")
    expect(opened.page.locator("#permutations")).to_have_value("999")


def test_number_boxes_can_be_emptied(visitor):
    visitor.upload(pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=list("abcd")))
    visitor.tab("Groups").type("clusters", "25")
    expect(visitor.page.locator("#clusters-problem")).to_contain_text("too few")
    assert visitor.text("#cluster-answer") == visitor.text("#cluster-tables") == ""
    assert visitor.type("clusters", "").query() == {"tab": ["groups"]}
    assert "No clusters" in visitor.text("#cluster-answer")
