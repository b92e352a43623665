"""What the tests of the page share: a store, a server and a browser for each class of them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlencode

from selenium.webdriver import ActionChains

import browser
import harness

WIDE, NARROW = (1360, 900), (400, 800)


def size(count: float) -> str:
    """As the commands print one."""
    for unit in ("B", "kB", "MB"):
        if count < 1000:
            return f"{count:.{int(unit != 'B')}f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


class WebCase(unittest.TestCase):
    maxDiff = 4000
    slow = True
    kind_of_browser = browser.USUAL
    directory: Path
    store: Path
    url: str
    browser: browser.Browser

    @classmethod
    def fill_store(cls) -> list[harness.Word]:
        """Returns the server's options."""
        return []

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="reprise-test-")))
        cls.store = cls.directory / "store"
        cls.url = cls.enterClassContext(browser.serving(cls.store, *cls.fill_store()))
        cls.browser = cls.kind_of_browser(cls.directory)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.complaints(), [])

    @classmethod
    def reprise(cls, *words: harness.Word, **variables: harness.Word) -> str:
        result = harness.run([harness.REPRISE, *words], cwd=cls.directory,
                             env={"REPRISE_STORE": cls.store, **variables})
        assert result.returncode in (0, 1), result.stderr
        return result.stdout

    @classmethod
    def record(cls, name: str, *words: harness.Word) -> None:
        cls.reprise("record", "--name", name, "--seed", "1", "-cp", browser.programs(), *words)

    def choosing_the_jdk(self) -> dict[str, harness.Word]:
        return {}

    def start(self, *words: harness.Word) -> "subprocess.Popen[str]":
        return harness.Case.start(self, *words)  # type: ignore[arg-type]

    def answer(self, command: str, *words: harness.Word) -> Any:
        return json.loads(self.reprise(command, "--json", *words))

    def open(self, path: str, **choices: Any) -> None:
        """As a new entry of the history, even if the page is there already."""
        self.browser.driver.execute_script("if (location.protocol === 'http:') history.pushState(null, '', '#/none')")
        self.browser.open(f"{self.url}#/{path}?{urlencode(choices)}")

    def open_view(self, name: str, view: str, **choices: Any) -> None:
        self.open(f"recording/{self.answer('show', name)['id']}/{view}", **choices)
        self.assertNotIn("That did not work", self.browser.texts(".notice strong"), self.browser.texts(".notice p"))

    def open_dump(self, path: Path, view: str) -> None:
        self.open(f"dump/{quote(str(path.resolve()), safe='')}/{view}")

    def actions(self) -> Any:
        return ActionChains(self.browser.driver, duration=0)

    def type(self, *keys: str) -> None:
        self.actions().send_keys(*keys).perform()
        self.browser.settle()

    def back(self) -> None:
        self.browser.driver.back()
        self.browser.settle()

    def choices(self) -> dict[str, str]:
        return {name: value for name, (value,) in parse_qs(self.browser.driver.current_url.partition("?")[2]).items()}

    def plotted(self, label: str, part: str = "data.datasets.map(each => each.data)") -> Any:
        """The points of each line of the chart whose label starts so, or another part of it."""
        return self.browser.driver.execute_script(f"return Chart.getChart(arguments[0]).{part}",
                                                  self.browser.find(f'canvas[aria-label^="{label}"]'))

    def redraw(self, window: tuple[int, int]) -> None:
        self.browser.resize(*window)
        self.browser.driver.execute_script("dispatchEvent(new Event('hashchange'))")
        self.browser.settle()

    def assert_fits(self, name: str) -> None:
        """Checks that the view needs no scrolling sideways on a phone. REPRISE_SCREENSHOTS=DIR keeps its pictures."""
        folder = os.environ.get("REPRISE_SCREENSHOTS")
        for window in NARROW, WIDE:
            self.redraw(window)
            self.assertEqual(self.browser.driver.execute_script("""
                return [...document.querySelectorAll("html, nav, .scrolls")].filter(
                    each => each.scrollWidth > each.clientWidth).map(each => each.className)"""), [], (name, window))
            for scheme in ["dark", "light"] if folder else []:
                self.browser.prefer(scheme)
                self.redraw(window)
                self.browser.driver.save_screenshot(f"{folder}/{name}-{window[0]}-{scheme}.png")
