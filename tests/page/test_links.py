import pytest
from playwright.sync_api import expect

from tests.page.driver import Server


def test_a_link_shows_the_same_in_another_browser_and_after_a_restart(make_visitor, cancer, tmp_path):
    server = Server(tmp_path)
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
        later.page.goto("about:blank")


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
