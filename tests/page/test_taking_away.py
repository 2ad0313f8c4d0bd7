import io
import struct
import xml.etree.ElementTree as ElementTree
import zlib

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.page.driver import Server

AWKWARD = ['<a href="//x">a</a>', "a<b & c>d", "%{x}", "=1+1", 'it\'s "so"', "温度 é", "$rows", "two\nlines"]
LONG = "Long-term fertilised grassland, plot {} (north slope)"
TEXT_BOXES = """(texts) => texts.filter((text) => text.textContent.trim())
  .map((text) => ({ text: text.textContent, ...text.getBoundingClientRect().toJSON() }))"""


def previewed(visitor):
    visitor.settle().page.wait_for_selector("#figure-preview[aria-busy=false] svg")
    return visitor


def open_dialog(visitor, slot):
    visitor.page.locator(f"#{slot} + button").click()
    return previewed(visitor)


def enter(visitor, label, text):
    box = visitor.page.get_by_label(label, exact=True)
    box.fill(text)
    return previewed(visitor.changing(box.blur))


def test_a_styled_figure_is_saved_as_vectors_at_its_size_and_stays_in_the_link(make_visitor, cancer):
    visitor = make_visitor(color_scheme="dark").upload(cancer)
    page = open_dialog(visitor, "biplot").click("1 column").select("font", "noto-serif").page
    enter(visitor.unfold("Groups: colour"), "Name of M", "Malignant <1>")
    enter(visitor, "Colour of M", "#aa0000")
    previewed(visitor.click("Move M up"))
    enter(visitor.unfold("Variables: name"), "New name for mean fractal dimension", "Roughness")

    label = page.locator("#figure-preview .annotation-text", has_text="Roughness")
    before = label.bounding_box()
    page.mouse.move(before["x"] + 5, before["y"] + 5)
    page.mouse.down()
    page.mouse.move(before["x"] - 55, before["y"] + 35, steps=2)
    previewed(visitor.changing(page.mouse.up))
    after = label.bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((-60, 30), abs=3)

    svg = visitor.download("Download SVG").decode()
    root = ElementTree.fromstring(svg)
    assert (root.get("width"), root.find("{*}rect").get("fill")) == ("89mm", "#fff")
    assert svg.count('class="point ') == 569
    assert svg.count("fill: rgb(170, 0, 0); fill-opacity: 1") == 212 + 1  # and the legend's key
    assert "<image" not in svg

    (sheet,) = PdfReader(io.BytesIO(visitor.download("Download PDF"))).pages
    assert float(sheet.mediabox.width) == pytest.approx(89 / 25.4 * 72, abs=0.1)
    for text in ("Malignant <1>", "Roughness", "PC1 (44.3%)"):
        assert text in sheet.extract_text()
    assert embedded_fonts(sheet) == {"NotoSerif-Regular"}

    png = visitor.download("Download PNG")
    (width,), (name, per_metre) = struct.unpack(">I", png[16:20]), struct.unpack(">4sI", png[37:45])
    assert (name, round(per_metre * 0.0254), round(1000 * width / per_metre)) == (b"pHYs", 600, 89)
    assert zlib.crc32(png[37:50]).to_bytes(4) == png[50:54]

    points = pd.read_csv(io.BytesIO(visitor.download("Download the data"))).dropna(subset="row")
    scores = PCA(2).fit_transform(scale(cancer.iloc[:, 2:])) * np.sqrt(568 / 569)
    assert points.sort_values("row")[["x", "y"]].to_numpy() == pytest.approx(scores, abs=1e-4)

    visitor.open(page.url).tab("Observations")
    assert page.locator("#outlier-map .legendtext").all_text_contents()[:2] == ["Malignant <1>", "B"]
    assert visitor.trace("outlier-map", "Malignant &lt;1&gt;")["marker"]["color"] == "#aa0000"


def embedded_fonts(holder):
    """Of a PDF's page or of a part of it, which must carry each one's file."""
    resources, names = holder.get("/Resources", {}), set()
    for font in resources.get("/Font", {}).values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
        names.add(font["/BaseFont"].partition("+")[2].removesuffix("-Identity-H"))
    return names.union(
        *(embedded_fonts(part.get_object()) for part in resources.get("/XObject", {}).values())
    )


def test_panels_of_one_column_each_lose_no_name(visitor):
    rng = np.random.default_rng(0)
    metals = [
        f"{metal} in the {part}" for metal in ("lead", "zinc", "tin") for part in ("topsoil", "subsoil")
    ]
    columns = [f"Concentration of {metal} sample (mg/kg)" for metal in metals]
    frame = pd.DataFrame(rng.normal(size=(100, 6)) + 2 * rng.normal(size=(100, 1)), columns=columns).round(3)
    groups = [LONG.format(number) for number in range(1, 21)]
    page = visitor.upload(frame.assign(site=rng.permutation(groups * 5))).page
    open_dialog(visitor, "biplot").click("Add as a panel").page.keyboard.press("Escape")
    previewed(open_dialog(visitor.tab("Variables"), "driver-bars").click("Add as a panel"))
    title = "Metals in the soil of twenty plots, " * 6 + "<1> & %{x}"
    visitor.unfold("Titles").page.fill("#figure-title", title)
    expect(page.locator("#figure-preview")).to_contain_text("<1> & %{x}")

    sheet = page.locator("#figure-preview > svg").bounding_box()
    boxes = page.eval_on_selector_all("#figure-preview text", TEXT_BOXES)
    assert {"A", "B", *groups} <= {box["text"] for box in boxes}
    for box in boxes:
        assert sheet["x"] <= box["left"] < box["right"] <= sheet["x"] + sheet["width"], box
        assert sheet["y"] <= box["top"] < box["bottom"] <= sheet["y"] + sheet["height"], box
    names = page.locator("#figure-preview [data-part='1'] .ytick").all_text_contents()
    assert sorted(name.split("…")[1] for name in names) == sorted(metals)
    bars = pd.read_csv(io.BytesIO(visitor.download("Download the data"))).query("panel == 'B'")
    assert set(columns) <= set(bars.y)


def test_a_figure_too_dense_for_vectors_says_so(visitor):
    visitor.upload(
        pd.DataFrame(np.random.default_rng(0).normal(size=(21_000, 3)).round(3), columns=list("abc"))
    )
    assert "21,000 points are too dense" in open_dialog(visitor, "biplot").text("#figure-note")
    assert len(PdfReader(io.BytesIO(visitor.download("Download PDF"))).pages) == 1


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
    visitor.tab("Variables").grid("variable-grid")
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
