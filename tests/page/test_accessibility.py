import pytest
from axe_playwright_python.sync_playwright import Axe

TABS = ("Data", "Components", "Variables", "Groups", "Observations", "Predict")


def serious_faults(visitor):
    violations = Axe().run(visitor.page).response["violations"]
    return [
        (violation["id"], [node["target"] for node in violation["nodes"]][:4])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_page_passes_axe_and_fits_the_window(make_visitor, scheme, width):
    visitor, faults = make_visitor(color_scheme=scheme, width=width), {}

    def scan(name):
        faults[name] = serious_faults(visitor)
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= width, name

    visitor.page.goto(visitor.url)
    visitor.page.wait_for_selector("input[type=file]")
    scan("start")
    visitor.example("Iris").reveal("#plot")
    scan("Overview")
    for tab in TABS:
        visitor.tab(tab)
        scan(tab)
    visitor.page.click("#export")
    visitor.settle()
    scan("Export")
    assert {name: found for name, found in faults.items() if found} == {}


def test_sliders_and_tabs_work_by_keyboard(visitor):
    page = visitor.example("Iris").page
    page.focus("#variance [role=slider]")
    assert visitor.changing(lambda: page.keyboard.press("ArrowRight")).query() == {"variance": ["0.81"]}
    page.get_by_role("radio", name="Overview").focus()
    assert visitor.changing(lambda: page.keyboard.press("ArrowRight")).query()["tab"] == ["data"]
