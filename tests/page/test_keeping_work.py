"""No choice is lost or moved by another reading, a refit, Cancel or a server that does not answer."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_another_reading_keeps_what_applies_and_can_be_undone(visitor, plots):
    page = visitor.upload(plots).set(drop_rows=25, selected=25, metadata="v0").page
    assert "Left out 1 row" in visitor.text("main")
    after = visitor.click("Keep them").query()
    assert (after["drop_rows"], after["selected"], after["metadata"]) == (["27"], ["27"], ["v0"])

    visitor.set(observations="columns")
    assert not visitor.query().keys() & {"drop_rows", "selected", "metadata"}
    expect(page.locator("#toast")).to_contain_text("the exclusion of row 27")
    expect(page.locator("#toast")).to_contain_text("the role of “v0”")
    assert visitor.click("Undo").query() == after


def test_a_refit_does_not_mirror_the_plot(visitor):
    # The two variables weigh almost equally and oppositely, so one row decides the sign that a fit gives PC1.
    rng = np.random.default_rng(0)
    factor = rng.normal(size=30)
    frame = pd.DataFrame({"a": 1.05 * factor, "b": -factor, "c": 0.1 * rng.normal(size=30)})
    frame.loc[29] = [0, 4, 0]

    def across():
        points = next(trace for trace in visitor.traces("biplot") if trace["mode"] == "markers")
        return points["x"][:29]

    visitor.upload(frame.round(4)).select("scale", "none")
    before, flips = across(), visitor.query().get("flip", [])
    visitor.set(drop_rows=30)
    assert ("1" in visitor.query().get("flip", [])) != ("1" in flips)
    assert np.corrcoef(before, across())[0, 1] > 0.99


def test_cancel_returns_to_the_settings_that_finished(visitor):
    values = np.random.default_rng(0).normal(size=(400, 100))
    page = visitor.upload(pd.DataFrame(values + values[:, :1]).add_prefix("v").round(3)).page
    finished = visitor.type("permutations", "199").seen()
    visitor.reveal("#permutations").page.fill("#permutations", "99999")
    expect(page.locator("#verdict")).to_contain_text("Provisional")
    expect(page.locator("#status")).to_contain_text("left")
    long_run = page.url
    assert visitor.click("Cancel").query() == {"permutations": ["199"]}
    assert visitor.seen() == finished

    # A link has nothing to return to. What does not need the cancelled step still works.
    page.goto(long_run)
    expect(page.locator("#status")).to_contain_text("Shuffling")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_contain_text("Cancelled")
    page.get_by_role("radio", name="Variables").click()
    expect(page.locator("#tab-variables")).to_contain_text("a step that you cancelled")
    page.select_option("#keep", "2")
    expect(page.locator("#status")).to_contain_text("Cancelled")
    expect(page.locator("#tab-variables .main-svg").first).to_be_visible()
    page.locator("#status").get_by_role("button", name="Resume").click()
    expect(page.locator("#status")).to_contain_text("Shuffling the table…")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_contain_text("Cancelled")


def test_copy_waits_for_the_current_text_and_trouble_is_named(visitor, plots):
    page = visitor.upload(plots).page
    page.click("#export")
    expect(page.locator("#export-methods")).to_contain_text("999")
    held = []
    page.route("**/panels", lambda route: held.append(route))
    page.evaluate("pcascope.address.change({permutations: 199})")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.locator("#toast")).to_contain_text("as soon as it is up to date")
    page.unroute("**/panels")
    expect(page.locator("#toast")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert " 199 " in copied
    assert " 999 " not in copied

    page.keyboard.press("Escape")
    page.route("**/panels", lambda route: route.abort())
    page.select_option("#x", "3")
    expect(page.locator("#status")).to_contain_text("not answering")
    page.route("**/panels", lambda route: route.fulfill(status=401, json={"error": "A password, please."}))
    expect(page.locator("#status")).to_contain_text("sign-in has expired")
    expect(page.locator("#toast").get_by_role("button", name="Sign in")).to_be_visible()
    page.unroute("**/panels")
    assert "PC3" in visitor.settle().text("#biplot")
    visitor.console[:] = [text for text in visitor.console if "Failed to load resource" not in text]
