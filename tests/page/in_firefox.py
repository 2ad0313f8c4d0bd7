"""The main journey in the Firefox on PATH, which CI does not have. It is run by name:

pip install marionette-driver && pytest tests/page/in_firefox.py
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.page.driver import DRAWN, PATIENCE, SETTLED, free_port

_SECONDS = PATIENCE / 1000


class Firefox:
    def __init__(self, browser):
        self.browser = browser

    def run(self, function):
        script = f"Promise.resolve(({function})()).then(arguments[0])"
        return self.browser.execute_async_script(script, sandbox=None)

    def until(self, condition):
        return Wait(self.browser, _SECONDS).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self.run(f"() => Boolean(({SETTLED})())"))
        self.run(DRAWN)

    def find(self, selector):
        return self.until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def press(self, label):
        path = f"//button[starts-with(normalize-space(), '{label}')]"
        self.until(lambda: self.browser.find_elements(By.XPATH, path))[0].click()

    def changing(self, act):
        before = self.browser.get_url()
        act()
        self.until(lambda: self.browser.get_url() != before)
        self.settle()

    def click(self, selector):
        self.changing(self.find(selector).click)


@pytest.fixture
def firefox(tmp_path):
    browser = Marionette(
        bin=shutil.which("firefox-esr") or shutil.which("firefox"),
        port=free_port(),
        headless=True,
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)},
    )
    browser.start_session()
    browser.timeout.script = _SECONDS
    browser.set_window_rect(width=1440, height=1000)
    yield Firefox(browser)
    browser.cleanup()


def test_from_a_file_to_a_figure_and_a_link(firefox, server, cancer, tmp_path):
    def downloaded(pattern) -> Path:
        return firefox.until(lambda: [one for one in tmp_path.glob(pattern) if one.stat().st_size])[0]

    cancer.to_csv(tmp_path / "cancer.csv", index=False)
    firefox.browser.navigate(server.url)
    firefox.run("""() => {
      window.errors = [];
      addEventListener("error", (event) => errors.push(event.message));
      addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
    }""")
    firefox.changing(lambda: firefox.find("input[type=file]").send_keys(str(tmp_path / "cancer.csv")))
    assert "5 components stand out" in firefox.find("#verdict").text
    assert "84.7%" in firefox.find("#verdict").text
    assert firefox.run("() => document.querySelectorAll('#biplot .scatterlayer .point').length") == 569

    firefox.click("#y option[value='3']")
    assert "PC3" in firefox.find("#biplot .ytitle").text
    firefox.changing(lambda: firefox.find("#variance [type=range]").send_keys(Keys.ARROW_RIGHT))
    assert "Reaching 81%" in firefox.find("#verdict").text
    for tab in ("data", "components", "variables", "groups", "observations", "overview"):
        firefox.click(f".tabs input[value={tab}]")
        assert firefox.find(f"#tab-{tab} :is(.main-svg, .ag-row)").is_displayed()
        assert not firefox.browser.find_elements(By.CSS_SELECTOR, "[data-state=failed]")

    firefox.find("#biplot + button").click()
    firefox.find("#figure-preview:not([aria-busy=true]) > svg")
    firefox.press("Download PDF")
    assert downloaded("*.pdf").read_bytes().startswith(b"%PDF")
    firefox.find(".modal .btn-close").click()
    firefox.find("#export").click()
    firefox.press("Scores")
    scores = pd.read_csv(downloaded("*scores.csv"))
    eigenvalues = np.linalg.eigvalsh(cancer.iloc[:, 2:].corr())[::-1]
    np.testing.assert_allclose(scores[["PC1", "PC2"]].var(), eigenvalues[:2], rtol=1e-4)
    firefox.press("Copy")
    firefox.until(lambda: "Copied" in firefox.find("#toast").text)
    assert firefox.run("() => errors") == []

    verdict = firefox.find("#verdict").text
    firefox.browser.refresh()
    firefox.settle()
    assert firefox.find("#verdict").text == verdict
    assert "PC3" in firefox.find("#biplot .ytitle").text
