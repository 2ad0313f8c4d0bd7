"""After any actions, the page equals its address opened afresh, its exports and the command line."""

import io
import random
import shlex
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from pcascope import cli
from pcascope.analysis.pipeline.stage import Pending
from pcascope.analysis.pipeline.testing import TEST
from pcascope.callbacks.waiting import described

TABS = ["Overview", "Data", "Components", "Variables", "Groups", "Observations"]


class Wanderer:
    """Each method is one thing that a visitor does, with a choice made at random."""

    def __init__(self, visitor, seed):
        self.visitor, self.page, self.random = visitor, visitor.page, random.Random(seed)
        self.start = self.page.url

    def _another(self, option, values):
        now = self.page.input_value(f"#{option}")
        self.visitor.select(option, self.random.choice([value for value in values if value != now]))

    def go_to(self, tab):
        if not self.page.get_by_role("radio", name=tab).is_checked():
            self.visitor.tab(tab)

    def tab(self):
        self.go_to(self.random.choice(TABS))

    def scale(self):
        self._another("scale", ["unit", "pareto", "none"])

    def keep(self):
        self._another("keep", ["clear", "variance", "kaiser", "3"])

    def threshold(self):
        typed = [("variance", "97,5"), ("variance", "0.5"), ("alpha", "1%"), ("cutoff", "0.755")]
        name, text = self.random.choice(typed)
        if name == "cutoff":
            self.go_to("Variables")
        self.visitor.type_threshold(name, text)

    def exclude(self):
        self.go_to("Overview")
        point = self.random.choice(self.random.choice(points(self.visitor))["customdata"])
        self.visitor.set(selected=point).click("Exclude")

    def reading(self):
        self.visitor.set(footer_rows=None if "footer_rows" in self.visitor.query() else 0)

    def back(self):
        if self.page.url != self.start:
            self.visitor.changing(self.page.go_back)

    def hurry(self):
        """Several changes, with no wait for the page between them."""
        self.page.select_option("#scale", self.random.choice(["unit", "pareto", "none"]))
        self.page.get_by_role("radio", name=self.random.choice(TABS)).click()
        self.page.select_option("#scale", self.random.choice(["unit", "pareto", "none"]))
        self.visitor.settle()

    def cancel(self):
        before = self.visitor.query()
        # The page's request is answered as a long job's would be, however quickly this one would end.
        self.page.route("**/panels", _still_running)
        self.visitor.reveal("#seed").page.fill("#seed", "77")
        expect(self.page.locator("#status")).to_contain_text("Shuffling")
        self.visitor.click("Cancel")
        self.page.unroute("**/panels")
        assert self.visitor.query() == before


def _still_running(route):
    asked = route.request.post_data_json
    if asked["panel"] != "verdict" or "seed" not in asked["query"]:
        return route.continue_()
    job = described(Pending(TEST, 0.1), blocking=False)
    return route.fulfill(
        json={"slots": {}, "blobs": {}, "depends": job["depends"], "guard": None, "job": job}
    )


ACTIONS = ["tab", "scale", "keep", "threshold", "exclude", "reading", "back", "hurry", "cancel"]


def points(visitor):
    return [
        trace for trace in visitor.traces("biplot") if trace["mode"] == "markers" and "customdata" in trace
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_page_stays_true_to_its_address(make_visitor, plots, tmp_path, seed):
    visitor, colleague = make_visitor().upload(plots, "plots.csv"), make_visitor()
    wanderer = Wanderer(visitor, seed)
    actions = wanderer.random.sample([*ACTIONS, "exclude", "back", "tab"], len(ACTIONS) + 3)
    for done, action in enumerate(actions, 1):
        getattr(wanderer, action)()
        if done % 6 == 0:
            assert visitor.seen() == colleague.open(visitor.page.url).seen(), actions[:done]

    wanderer.go_to("Overview")
    drawn = sorted(
        point
        for trace in points(visitor)
        for point in zip(trace["customdata"], trace["x"], trace["y"], strict=True)
    )
    verdict = visitor.text("#verdict")
    visitor.page.click("#export")
    command = shlex.split(visitor.settle().text("#export-command"))
    exported = pd.read_csv(io.BytesIO(visitor.download("Scores")))
    np.testing.assert_allclose(np.array(drawn)[:, 1:], exported[["PC1", "PC2"]], rtol=1e-4, atol=1e-4)

    plots.to_csv(tmp_path / "plots.csv", index=False)
    with chdir(tmp_path):
        cli.command([*command[1:], "--out", "results"], standalone_mode=False)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "results" / "scores.csv"), exported)
    variance = pd.read_csv(tmp_path / "results" / "variance.csv")
    assert f"{variance['explained'][variance['tier'] == 'clear'].sum():.1%} of the variance" in verdict
