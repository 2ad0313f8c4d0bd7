import struct
import xml.etree.ElementTree as ElementTree
import zlib

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from tests.page.driver import Server

AWKWARD = ['<a href="//x">a</a>', "a<b & c>d", "%{x}", "=1+1", 'it\'s "so"', "温度 é", "$rows", "two\nlines"]


def save_figure(visitor, slot, size, title=""):
    visitor.page.locator(f"#{slot} + button").click()
    visitor.page.select_option("#figure-size", size)
    visitor.page.fill("#figure-title", title)
    expect(visitor.page.locator("#figure-preview .main-svg").first).to_be_visible()
    if title:
        expect(visitor.page.locator("#figure-preview .gtitle")).to_have_text(title)


def test_figures_are_true_vectors_on_white_at_the_chosen_size(make_visitor, cancer):
    visitor = make_visitor(color_scheme="dark").upload(cancer)
    save_figure(visitor, "biplot", "89x80", "Figure <1> & %{x}")
    svg = visitor.download("Download SVG").decode()
    root = ElementTree.fromstring(svg)
    assert round(float(root.get("width")) / 96 * 25.4) == 89
    assert {"Figure <1> & %{x}", "PC1 (44.3%)", "M", "B"} <= set(root.itertext())
    assert svg.count('class="point ') == 569
    assert "fill: rgb(255, 255, 255)" in root.find("{*}rect").get("style")
    png = visitor.download("Download PNG")
    (width,), (name, per_metre) = struct.unpack(">I", png[16:20]), struct.unpack(">4sI", png[37:45])
    assert (name, round(per_metre * 0.0254), round(1000 * width / per_metre)) == (b"pHYs", 600, 89)
    assert zlib.crc32(png[37:50]).to_bytes(4) == png[50:54]

    visitor.page.keyboard.press("Escape")
    save_figure(visitor.tab("Components"), "correlation-map", "183x120")
    heat_map = visitor.download("Download SVG").decode()
    assert "<image" not in svg + heat_map
    assert heat_map.count('class="point"') == 900


def test_a_figure_too_dense_for_vectors_says_so(visitor):
    visitor.upload(
        pd.DataFrame(np.random.default_rng(0).normal(size=(21_000, 3)).round(3), columns=list("abc"))
    )
    save_figure(visitor, "biplot", "screen")
    expect(visitor.page.locator("#figure-note")).to_contain_text("21,000 points are too dense")


def test_awkward_names_stay_text_on_every_tab(visitor):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(48, len(AWKWARD))) + 2 * rng.normal(size=(48, 1))
    frame = pd.DataFrame(values.round(3), columns=AWKWARD).assign(group=AWKWARD[:4] * 12)
    page = visitor.upload(frame, "<b>x<b>.csv").page
    assert visitor.text("h1") == "<b>x<b>.csv"
    assert sorted(page.locator("#biplot .legendtext").all_text_contents()) == sorted(AWKWARD[:4])
    points = visitor.trace("biplot", "&#37;{x}")
    everyone = [
        xy
        for trace in visitor.traces("biplot")
        if "meta" in trace
        for xy in zip(trace["x"], trace["y"], strict=True)
    ]
    own = np.c_[points["x"], points["y"]]
    loneliest = own[np.sort(cdist(own, everyone))[:, 1].argmax()]
    page.mouse.move(*visitor.pixel("biplot", *loneliest))
    expect(page.locator("#biplot .hovertext")).to_contain_text("group: %{x}")

    flat = sorted(" ".join(name.split()) for name in AWKWARD)
    visitor.tab("Variables")
    for selector in ("#driver-bars .ytick", "#variable-grid [col-id=name].ag-cell"):
        expect(page.locator(selector)).to_have_count(len(AWKWARD))
        assert sorted(" ".join(text.split()) for text in page.locator(selector).all_text_contents()) == flat
    for tab in ("Data", "Components", "Observations"):
        assert visitor.tab(tab).page.locator("main a, main [data-state=failed]").count() == 0


def test_a_saved_analysis_opens_the_same_on_another_server(opened, make_visitor, tmp_path):
    opened.select("scale", "pareto").type("seed", "3").select("y", "3").page.click("#export")
    expect(opened.page.locator("#export-methods")).to_contain_text("Pareto")
    expect(opened.page.locator("#export-command")).to_contain_text("--seed 3")
    saved = opened.download("Saved analysis")
    with Server(tmp_path) as other:
        colleague = make_visitor(other.url).drop(saved, "work.pcascope").settle()
        assert colleague.query() == opened.query()
        assert [colleague.traces(slot) for slot in ("biplot", "pvalues")] == [
            opened.traces(slot) for slot in ("biplot", "pvalues")
        ]
        colleague.page.goto("about:blank")
