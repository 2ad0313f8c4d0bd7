import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pcascope.analysis.options import Options
from tests.page.driver import Server

FORMAT_1 = Path(__file__).parents[1] / "service" / "format_1" / "data"


def test_a_link_shows_the_same_in_another_browser_and_after_a_restart(make_visitor, cancer, tmp_path):
    server = Server(shutil.copytree(FORMAT_1, tmp_path / "data"))
    with server:
        sender = make_visitor(server.url).upload(cancer)
        sender.type("seed", "7").select("scale", "pareto").select("y", "3").pick("colour", "mean radius")
        sender.hold_slider("alpha", 0.1)
        sender.page.mouse.up()
        sender.page.mouse.move(*sender.pixel("biplot", -20, 5))
        sender.page.mouse.down()
        sender.page.mouse.move(*sender.pixel("biplot", 20, -5), steps=4)
        sender.changing(sender.page.mouse.up)
        sender.page.click("#share")
        expect(sender.page.locator("#toast")).to_contain_text("only on this computer")
        link = sender.page.evaluate("navigator.clipboard.readText()")
        expected, zoom = sender.seen(), sender.plot("biplot", "plot.layout.xaxis.range")
        assert zoom[1] - zoom[0] < 60

        colleague = make_visitor(server.url).open(link)
        assert colleague.seen() == expected
        assert colleague.plot("biplot", "plot.layout.xaxis.range") == pytest.approx(zoom, rel=0.02)
        colleague.select("scale", "unit")
        for visitor in (sender, colleague):
            visitor.page.goto("about:blank")
    with server:
        later = make_visitor(server.url).open(link)
        assert later.seen() == expected
        follow_a_link_of_the_first_release(later)
        later.page.goto("about:blank")


def follow_a_link_of_the_first_release(visitor):
    """Its table keeps that release's defaults, so today's have to be written into the address."""
    link = json.loads(FORMAT_1.with_name("expected.json").read_text())["link"]
    page = visitor.open(visitor.url + link).page
    assert page.input_value("#arrows") == "30"
    assert "arrows=" in visitor.type("arrows", "").page.url
    assert visitor.open(page.url).page.input_value("#arrows") == ""
    assert visitor.tab("Data").page.input_value("#missing") == "mean"
    assert visitor.select("missing", Options().missing).query()["missing"] == [Options().missing]
    assert "missing" not in visitor.select("missing", "mean").query()


def test_each_view_survives_in_the_link(opened, make_visitor):
    colleague = make_visitor()

    def check():
        assert colleague.open(opened.page.url).seen() == opened.seen()

    opened.select("outline", "hull").select("biplot_scaling", "correlation").type("find", "mean texture")
    opened.pick("symbol", "diagnosis").set(flip=2)
    check()
    for plot, trace_type in (("matrix", "scatter"), ("space", "scatter3d")):
        opened.select("plot", plot)
        assert {trace["type"] for trace in opened.traces("biplot")} == {trace_type}
        check()
    opened.tab("Components").reveal("#log_scree").changing(
        opened.page.get_by_label("Log scale").click
    ).select("component", "6")
    check()
    opened.tab("Variables").select("rotation", "varimax").select("measure", "cos2")
    check()
    opened.tab("Groups").select("clustering", "ward").type("clusters", "3")
    check()


def test_a_bad_setting_in_a_link_is_named(opened):
    opened.page.goto(opened.page.url + "?permutations=many")
    expect(opened.page.locator("main")).to_contain_text("“many” is not a valid value for permutations")
    opened.page.get_by_role("link", name="default settings").click()
    assert "5 components" in opened.settle().text("#verdict")
