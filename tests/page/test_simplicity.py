"""The first view of each tab stays spare, and loads only the scripts that it needs."""

FIRST_VIEWS = ("Overview", "Data", "Components", "Variables", "Observations")
# The table's own values do not count: those in figures, grids and the lists of selects.
COUNTS = """() => {
  const shown = (element) => element.checkVisibility() && !element.closest(".figure, .grid, option");
  const controls = [...document.querySelectorAll("button, input, select, textarea, summary")].filter(shown);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const words = [];
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    if (shown(parentElement)) words.push(...data.split(/\\s+/).filter((word) => /[a-z]{2}/i.test(word)));
  }
  return { controls: controls.length, words: words.length };
}"""


def test_the_first_views_are_spare(opened):
    def scripts():
        return " ".join(request.url for request in opened.requests if request.resource_type == "script")

    counts = {"Overview": opened.page.evaluate(COUNTS)}
    assert "plotly" in scripts()
    assert "ag_grid" not in scripts()
    for tab in (*FIRST_VIEWS[1:], "Groups"):
        opened.tab(tab)
        if tab == "Variables":
            assert not opened.page.locator(".ag-root").count(), "it is out of sight"
            opened.grid("variable-grid").locator(".ag-cell").first.wait_for()
        counts[tab] = opened.page.evaluate(COUNTS)
    assert "datepicker" not in scripts()

    assert all(count["controls"] > 20 and count["words"] > 50 for count in counts.values()), counts
    assert sum(counts[tab]["controls"] for tab in FIRST_VIEWS) <= 165, counts
    assert sum(counts[tab]["words"] for tab in FIRST_VIEWS) <= 850, counts
    assert counts["Groups"]["controls"] <= counts["Overview"]["controls"], counts
    assert counts["Groups"]["words"] <= 1.1 * counts["Overview"]["words"], counts
