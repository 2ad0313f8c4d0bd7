"""Nothing is hidden, clipped or out of reach, in a small window or with a wide table."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

CLIPPED = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((c) => c.textContent)"


def test_on_a_phone_plots_scroll_and_answer_a_slider_in_view(make_visitor, cancer):
    groups = [f"group {at % 8}" for at in range(len(cancer))]
    frame = cancer.drop(columns="diagnosis").assign(Outlet_Location_Type=groups)
    phone = make_visitor(width=390, height=844, has_touch=True).upload(frame)
    page, plot = phone.page, phone.page.locator("#biplot").bounding_box()
    for entry in page.locator("#biplot .legendtext").all():
        assert (box := entry.bounding_box())["x"] + box["width"] <= plot["x"] + plot["width"]
    assert page.locator("#biplot .legendtext").count() == 8
    page.evaluate("addEventListener('scrollend', () => (window.rested = true))")
    touch = page.context.new_cdp_session(page)
    for kind, step in [("touchStart", 0), *(("touchMove", step) for step in range(1, 9)), ("touchEnd", None)]:
        points = [] if step is None else [{"x": 200, "y": plot["y"] + 200 - 25 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    # The page glides on after the finger has left, and would undo any scrolling until it rests.
    page.wait_for_function("window.rested && scrollY > 100")
    assert phone.query() == {}

    page.evaluate("document.getElementById('scree').scrollIntoView({block: 'center', behavior: 'instant'})")
    phone.hold_slider("variance", 0.5)
    page.mouse.up()
    scree, sliders = (page.locator(name).bounding_box() for name in ("#scree", ".thresholds"))
    assert 0 <= scree["y"] < scree["y"] + scree["height"] <= sliders["y"] < 844
    assert phone.trace("scree", "Target reached")["x"] == [2]

    phone.changing(lambda: page.evaluate("pcascope.address.change({selected: 1})"))
    expect(page.locator(".selection h2")).to_be_in_viewport()

    menu = phone.reveal("#plot").page.locator("#biplot-options .menu").bounding_box()
    assert 0 <= menu["x"] < menu["x"] + menu["width"] <= 390
    page.keyboard.press("Escape")

    page.set_viewport_size({"width": 844, "height": 390})
    page.wait_for_function("document.querySelector('#biplot > div')._fullLayout.width > 700")
    legend, area = (
        phone.settle().page.locator(f"#biplot .{n}").bounding_box() for n in ("legend", "nsewdrag")
    )
    assert legend["y"] + legend["height"] <= area["y"] + 1


def test_a_table_of_genes_names_every_sample_and_finds_any_gene(make_visitor):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(8, 2)) @ rng.normal(size=(2, 1000)) + 0.3 * rng.normal(size=(8, 1000))
    genes = pd.DataFrame(values.round(3), columns=[f"ENSG{at:011}" for at in range(1000)])
    genes.insert(0, "sample", samples := [f"SRR10395{at:02}" for at in range(8)])
    visitor = make_visitor(width=1280, height=720).upload(genes)
    page = visitor.page
    assert set(samples) <= set(page.locator("#biplot .annotation-text").all_text_contents())

    assert page.evaluate("dash_component_api.getLayout('colour').props.options.length") == 201
    page.click("#colour")
    page.locator(".dash-dropdown-content input:checked").focus()
    page.keyboard.type("ensg00000000987")
    visitor.changing(page.get_by_role("option", name="ENSG00000000987").click)
    assert visitor.query() == {"colour": ["ENSG00000000987"]}
    assert visitor.text("#colour") == "ENSG00000000987"

    for show, cells in (
        (lambda: visitor.tab("Variables").grid("variable-grid"), "#variable-grid .ag-cell"),
        (lambda: visitor.tab("Components").reveal("#adequacy-table"), "#adequacy-table td"),
    ):
        show()
        expect(page.locator(cells).first).to_be_visible()
        assert page.eval_on_selector_all(cells, CLIPPED) == []
