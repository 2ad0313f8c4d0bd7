"""Takes the guide's screenshots anew: python -m docs.screenshots"""

import tempfile
from pathlib import Path

from tests.page.driver import Server, Visitor, chromium

IMAGES = Path(__file__).with_name("images")
TABS = ("Data", "Components", "Variables", "Groups", "Observations")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        visitor = Visitor(browser, server.url).example("Breast cancer")
        visitor.page.screenshot(path=IMAGES / "overview.png")
        for tab in TABS:
            visitor.tab(tab)
            if tab == "Data":
                visitor.page.wait_for_selector(".ag-cell")
            visitor.page.screenshot(path=IMAGES / f"{tab.lower()}.png")


if __name__ == "__main__":
    main()
