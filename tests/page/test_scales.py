"""From a questionnaire to named scales and a table for a paper, and from indicators to an index."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

ANSWERS = Path(__file__).parents[1] / "variables" / "psych" / "answers.csv"
PASTED = "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"


def test_a_questionnaire_becomes_named_scales(visitor):
    visitor.upload(ANSWERS.read_bytes()).click("Prepare it the usual way")
    page = visitor.select("keep", "3").tab("Variables").page  # the third trait is too weak to be clear
    page.click("#name-1")
    for name in ("Calm <b>", "Second", "Third"):  # each is typed while the last is on its way
        page.keyboard.type(name)
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
    page.wait_for_url(lambda url: "Third" in url)
    assert visitor.settle().query()["name"] == ["1=Calm <b>", "2=Second", "3=Third"]
    assert "Calm <b> · 4 items, Cronbach's α = 0.80" in visitor.text("#scale-list")

    page.get_by_role("button", name="Copy for Word").click()
    pasted = page.evaluate(PASTED)
    assert "<table" in pasted
    assert ">Calm &lt;b&gt;</th>" in pasted
    assert "polychoric correlations of 10 variables" in pasted

    visitor.click("Drop calm4 and refit")
    assert "Calm <b> · 3 items" in visitor.text("#scale-list")
    scores = pd.read_csv(io.BytesIO(visitor.download("Scores")))
    answers = pd.read_csv(ANSWERS)
    expected = answers[["calm1", "calm2"]].assign(calm3=6 - answers.calm3).mean(axis=1)
    np.testing.assert_allclose(scores["Calm <b>_scale"], expected)


def test_an_index_is_turned_the_right_way(visitor):
    rng, wealth = np.random.default_rng(0), np.linspace(-2, 2, 12)
    cells = wealth[:, None] * [-1, -1, -1, -1] + rng.normal(0, 0.05, (12, 4))
    frame = pd.DataFrame(cells, columns=["hunger", "smog", "crime", "debt"]).assign(land=list("ABCDEFGHIJKL"))
    visitor.upload(frame.sample(frac=1, random_state=0)).tab("Variables").select("index", "1")
    assert "highest for A, B and C" in visitor.text("#index-summary")
    visitor.click("Flip it")
    assert "highest for L, K and J" in visitor.text("#index-summary")
    ranks = pd.read_csv(io.BytesIO(visitor.download("Ranks")))
    assert "".join(ranks.land) == "LKJIHGFEDCBA"
