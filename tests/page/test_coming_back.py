from playwright.sync_api import expect


def test_an_owner_returns_to_their_work_and_a_colleague_to_a_named_version(make_visitor, cancer):
    owner = make_visitor().drop(cancer[:80], "study.csv").settle()
    page, link = owner.page, owner.page.url
    named = owner.select("scale", "none").query()
    page.get_by_role("button", name="Versions").click()
    page.fill("#version-name", "Raw <b>units</b>")
    page.fill("#version-text", "Area dominates")
    page.get_by_role("button", name="Keep this version").click()
    expect(page.locator(".versions li")).to_contain_text("Area dominates")
    page.keyboard.press("Escape")
    expect(page.locator("#version-note")).to_have_text("Version “Raw <b>units</b>”: Area dominates")
    left_off = owner.select("scale", "pareto").query()
    expect(page.locator("#version-note")).to_be_hidden()

    colleague = make_visitor().open(link)
    colleague.page.get_by_role("button", name="Versions").click()
    colleague.page.get_by_role("button", name="Compare Raw").click()
    expect(colleague.page.locator("#comparison-facts tr", has_text="Scale")).to_have_text("Scalenoneunit")
    raw, scaled = (colleague.trace(f"compared-{side}", "M")["x"] for side in ("left", "right"))
    assert max(map(abs, raw)) > 100 > max(map(abs, scaled))
    assert colleague.page.url == link
    colleague.page.keyboard.press("Escape")
    colleague.page.get_by_role("button", name="Versions").click()
    assert colleague.click("Open Raw").query() == named
    expect(colleague.page.locator("#version-note")).to_contain_text("Area dominates")

    page.goto(owner.url)
    owner.on_dialog = lambda dialog: dialog.accept("Spring study")
    page.get_by_role("button", name="Rename study.csv").click()
    page.get_by_role("link", name="Spring study").click()
    assert (owner.settle().query(), owner.text("h1")) == (left_off, "Spring study")
    assert colleague.open(link).query() == {}
    assert colleague.page.input_value("#scale") == "unit"
