"""The verdict says what it allows for, and one control changes it."""

import numpy as np

from benchmarks.designs import DESIGNS


def test_triplicates_of_noise(visitor):
    visitor.upload(DESIGNS["triplicates"](np.random.default_rng(0), False, shuffled=True))
    assert "No component stands out" in visitor.text("#verdict")
    assert "allowing for 3 rows per sample" in visitor.text("#verdict")

    control = visitor.page.locator("#verdict select")
    visitor.changing(lambda: control.select_option("independent"))
    assert "No component" not in visitor.text("#verdict")
    visitor.changing(lambda: control.select_option(label="Guess from the table"))
    visitor.tab("Components")
    assert visitor.text("#rows") == "Repeated within subjects (guessed)"
    assert visitor.text("#subject").startswith("sample")
    assert visitor.text("#rules-answer") == "None: no component can be told from noise."
    assert visitor.text("#adequacy-answer").startswith("No.")


def test_the_offer_to_keep_the_weaker_components_goes(opened):
    opened.click("Keep all 7")
    assert "All 7 are kept." in opened.text("#verdict")
    assert "Keep all" not in opened.text("#verdict")
