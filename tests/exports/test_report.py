import io
from collections import Counter

import numpy as np
import pandas as pd
from pypdf import PdfReader

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import Quick
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.components.live import Rows, Significant
from pcascope.components.report import GRID_ROWS, Printer
from pcascope.components.slots import Grid, GridColumn
from pcascope.exports.report import report


def body(analysis):
    return report(analysis).partition("<main>")[2].partition("</main>")[0]


def test_the_report_opens_offline_and_keeps_names_as_text(
    browser, awkward_frame, awkward, analysed, tmp_path
):
    awkward_frame[:12].to_csv(tmp_path / "new.csv", index=False)
    name = "<img src=x onerror=alert(1)> {body}.csv"
    analysis = analysed(
        awkward_frame, name=name, drop_rows=(3,), project=str(tmp_path / "new.csv"), target="group"
    )
    path = tmp_path / "report.html"
    path.write_text(report(analysis), "utf-8")

    with browser.new_context(offline=True) as context:
        page, noise, requests = context.new_page(), [], []
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri(), timeout=120_000)
        page.wait_for_selector("html[data-drawn]", timeout=120_000)

        assert page.inner_text("header h1") == name
        assert page.inner_text(".headline").startswith("2 components stand out")
        assert page.locator(".figure").count() == page.locator(".figure:has(.main-svg)").count() >= 15
        drawn = page.evaluate(
            "document.querySelector('#biplot > div').data.filter(t => t.customdata).flatMap(t => t.x)"
        )
        scores = analysis.get(FIT).scores(analysis.get(PREPARATION).prepared.matrix, 1)
        np.testing.assert_allclose(sorted(drawn), sorted(scores[:, 0]), atol=1e-5)
        assert set(awkward[:8]) <= set(page.locator("td").all_inner_texts())
        assert {"=1+1", "<b>%{y}</b>"} <= set(page.locator("#biplot .legendtext").all_text_contents())
        text = page.inner_text("main")
        for part in (f"{awkward[2]} (row 3)", "12 predictions", "seed 0", "Left out 1 row: 3."):
            assert part in text
        assert page.locator("main :is(img, input, select, .button)").count() == 0
        assert page.pdf().startswith(b"%PDF")
    assert requests == [path.as_uri()]
    assert noise[:3] == []


def test_the_printed_report_has_every_column_and_the_users_font(browser, analysed, tmp_path):
    rng = np.random.default_rng(0)
    values = np.tile(rng.normal(size=(80, 16)), 2) + 0.3 * rng.normal(size=(80, 32))
    names = [f"Facet{letter}" for letter in "ABCDEFGHIJKLMNOP"]
    analysis = analysed(
        pd.DataFrame(values.round(3)).add_prefix("item"),
        keep=16,
        loading_table=True,
        font="noto-serif",
        rename={"item0": "Worry"},
    )
    analysis = analysis.under(analysis.options.changed(name=[f"{at}={x}" for at, x in enumerate(names, 1)]))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.set_content(report(analysis), timeout=120_000)
        page.wait_for_selector("html[data-drawn]", timeout=120_000)
        assert page.evaluate("[...document.fonts].map((face) => face.status)") == ["loaded"]
        shown = page.locator(".sheet:has(h2:text-is('All variables')) :is(td, th)").all_inner_texts()
        pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    text = " ".join(" ".join(one.extract_text() for one in pages).split())
    listing = text.partition("All variables")[2].partition("Strongest variables")[0]
    assert {*names, "KMO", "Worry"} <= set(shown)
    assert Counter(" ".join(shown).split()) <= Counter(listing.split())
    journal = text.partition("Loading table")[2].partition("Note.")[0].split()
    assert {*names, "Communality", "Worry"} <= set(journal)


def test_a_chapter_appears_only_where_it_applies(measurements, analysed):
    numbers = measurements.select_dtypes("number")
    with_groups, without = body(analysed(measurements, colour="(none)")), body(analysed(numbers))
    matrix = body(analysed(numbers.corr().round(4).reset_index(names="variable")))
    assert "PERMANOVA" in with_groups
    assert "colours the points" not in with_groups
    assert "Do the groups differ?" not in without
    for text in (with_groups, without):
        assert all(title in text for title in ("How are the rows related?", "Outliers", "KMO"))
        assert not any(title in text for title in ("Spectra", "Loading table", "Shown(", "CSV"))
    assert "a matrix of" in matrix
    assert not any(words in matrix for words in ("Outliers", "left out"))


def test_every_exclusion_is_listed_in_full(measurements, analysed):
    constants = {f"same {k}": 1.0 for k in range(12)}
    text = body(Quick(analysed(measurements.assign(**constants), drop_rows=tuple(range(1, 21)))))
    assert ", ".join(constants) in text
    assert ", ".join(f"s{row} (row {row + 1})" for row in range(20)) in text


def test_a_panel_that_fails_gives_its_message_in_place(measurements, analysed):
    text = body(analysed(measurements[:10], clusters=30, colour="(cluster)"))
    assert text.count("too few or too alike to form 30 clusters") >= 2
    assert 'id="scree"' in text
    assert 'id="biplot"' not in text
    assert "New rows" not in text


def test_a_grid_shows_its_leading_rows_that_pass_the_threshold():
    keys = np.tile([0.9, 0.1], 50)
    columns = {
        "name": [f"<{at}>" for at in range(100)],
        "key": keys,
        "yes": Significant(np.arange(100) / 100),
    }
    heads = [GridColumn("name", "Name"), GridColumn("key", "Key", ".2~g"), GridColumn("yes", "Significant")]
    text = Printer(Options(), lambda _: None).html(Grid(heads, Rows(columns, "cutoff")))
    assert (
        "<td>&lt;4&gt;</td><td>0.9</td><td>yes</td></tr><tr><td>&lt;6&gt;</td><td>0.9</td><td></td>" in text
    )
    assert text.count("<tr>") == GRID_ROWS + 1
    assert f"{GRID_ROWS} of 50 rows" in text
