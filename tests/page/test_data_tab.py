import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.signal import savgol_filter


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(50, 5, size=(120, 4)).round(2), columns=["price", "weight", "width", "depth"]
    )
    frame.loc[3, ["weight", "width"]] = 99
    fat = rng.choice(["Low Fat", "low fat", "Regular"], 120)
    return frame.assign(item=[f"item {n}" for n in range(120)], fat=fat, town=rng.choice(["Ayr", "Ely"], 120))


def test_roles_levels_filters_and_codes(visitor, shop):
    page = visitor.upload(shop).tab("Data").page
    assert visitor.text("#reading-sentence").startswith("Read 120 rows and 7 columns, separated by commas")
    expect(page.locator("#separator")).to_be_hidden()
    expect(page.locator("#spectra-card")).to_be_hidden()
    visitor.reveal("#column-search")
    page.get_by_label("Code for missing in weight").fill("99")
    visitor.changing(lambda: page.keyboard.press("Enter"))
    expect(page.locator("#column-list [row-id=weight] [col-id=missing]")).to_have_text("1")
    expect(page.locator("#column-list [row-id=width] [col-id=missing]")).to_have_text("0")
    visitor.type("add-missing_codes", "99")
    expect(page.locator("#column-list [row-id=width] [col-id=missing]")).to_have_text("1")

    page.fill("#column-search", "fat")
    expect(page.locator("#column-list [col-id=name].ag-cell")).to_have_text(["fat"])
    page.locator("#column-list .ag-header-select-all:visible input").check()
    assert "× 7 variables" in visitor.click("Categorical variable").text(".about")

    visitor.reveal("#merge-level").page.select_option("#merge-level", label="fat: low fat")
    assert "× 6 variables" in visitor.pick("add-merge", "Low Fat").text(".about")
    visitor.pick("add-level", "town: Ayr")
    assert f"{(shop.town == 'Ayr').sum()} observations" in visitor.text(".about")
    assert "120 observations" in visitor.click("Keep: town=Ayr").text(".about")

    page.fill("#column-search", "depth")
    visitor.changing(lambda: page.get_by_label("Role of depth").select_option("Ignored"))
    assert visitor.query()["exclude"] == ["depth"]


def test_gene_counts_with_a_remedy_and_a_sample_sheet(visitor):
    rng = np.random.default_rng(0)
    samples = [f"sample_{n}" for n in range(1, 9)]
    means = np.exp(rng.normal(4, 2, size=(3000, 1)) + rng.normal(0, 0.5, size=(3000, 1)) * np.tile([0, 1], 4))
    counts = pd.DataFrame(rng.poisson(means) + 1, columns=samples)
    counts.insert(0, "gene", [f"ENSG{n:011}" for n in range(3000)])
    visitor.upload(counts)
    assert "8 observations" in visitor.text(".about")
    assert visitor.click("Prepare it the usual way for counts").query()["transform"] == ["logcpm"]

    sheet = pd.DataFrame({"name": samples, "treatment": ["control", "treated"] * 4})[::-1]
    visitor.tab("Data").attach("Add a sample sheet", sheet)
    assert (
        visitor.text("#reading-join")
        == "The sample sheet's “name” was matched with the table's “Observation”."
    )
    visitor.tab("Overview")
    assert visitor.trace("biplot", "treated")["text"] == samples[1::2]


def test_a_bulk_change_too_long_for_an_address_is_still_in_the_link(visitor, make_visitor):
    names = [f"{kind} measurement {n}" for kind in ("early", "late") for n in range(400)]
    visitor.upload(pd.DataFrame(np.random.default_rng(0).normal(size=(30, 800)).round(3), columns=names))
    visitor.tab("Data").reveal("#column-search").page.fill("#column-search", "late")
    expect(visitor.page.locator("#column-list [col-id=name].ag-cell").first).to_contain_text("late")
    visitor.page.locator("#column-list .ag-header-select-all:visible input").check()
    visitor.click("Ignored")
    assert len(visitor.page.url) < 200
    assert "× 400 variables" in make_visitor().open(visitor.page.url).text(".about")


def test_a_wrong_reading_can_be_undone_on_the_page(visitor, shop):
    visitor.upload(shop).tab("Data").select("separator", "semicolon")
    expect(visitor.page.locator("#verdict-problem")).to_be_visible()
    assert "× 4 variables" in visitor.select("separator", "comma").text(".about")


def test_quick_changes_of_roles_all_count(visitor, shop):
    visitor.upload(shop)
    script = "(names) => names.forEach((name) => pcascope.edits.send({ roles: { [name]: 'ignored' } }))"
    visitor.page.evaluate(script, ["width", "depth"])
    expect(visitor.page.locator(".about")).to_contain_text("× 2 variables")


def test_spectra_are_drawn_before_and_after_their_preparation(visitor):
    rng, axis = np.random.default_rng(0), np.arange(900, 980, 2)
    values = rng.uniform(1, 2, (12, 1)) * np.sin(axis / 20) + rng.normal(0, 0.01, (12, 40))
    frame = pd.DataFrame(values, columns=[f"{at} nm" for at in axis])
    frame.insert(0, "sample", [f"{kind}_{k}" for kind in ("clover", "heather") for k in range(6)])
    visitor.upload(frame).tab("Data").type("name-parts", "flower")
    visitor.type("wavelength_from", "920").select("derivative", "1")
    before, after = (visitor.trace(f"spectra-{when}", "heather") for when in ("before", "after"))
    assert before["y"][:40] == pytest.approx(values[6], abs=1e-6)
    assert after["x"][:30] == axis[10:].tolist()
    assert after["y"][:30] == pytest.approx(savgol_filter(values[6, 10:], 11, 2, 1), abs=1e-6)
