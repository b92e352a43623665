"""Headless Chromium, and `reprise web` for it to look at."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import harness

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars"]


def programs() -> Path:
    """The classes of tests/e2e/web."""
    return harness.compile_files(*sorted((harness.ROOT / "tests/e2e/web").glob("*.java")))


@contextmanager
def serving(store: Path, *words: harness.Word) -> Iterator[str]:
    """Gives the address that the server prints."""
    with subprocess.Popen([harness.REPRISE, "web", "--store", store, *words], env=harness.environment(),
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip() if server.stdout else ""
        finally:
            server.terminate()


class Browser:
    def __init__(self, downloads: Path) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)
        self.driver.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
        self.resize(1360, 900)

    def resize(self, width: int, height: int) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer(self, scheme: str) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def until(self, condition: Any) -> Any:
        return WebDriverWait(self.driver, harness.TIMEOUT_SECONDS, 0.05).until(lambda _: condition())

    def settle(self) -> None:
        """Waits until the view has all its answers, and has drawn them."""
        self.until(lambda: self.driver.execute_async_script("""
            requestAnimationFrame(() => requestAnimationFrame(
                () => arguments[0](document.querySelector("main *") && !document.querySelector("[aria-busy]"))))"""))

    def open(self, url: str) -> None:
        self.driver.get(url)
        self.settle()

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def follow(self, text: str) -> None:
        """Clicks the first link with this text."""
        self.driver.find_element(By.LINK_TEXT, text).click()
        self.settle()

    def texts(self, selector: str) -> list[str]:
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def rows(self, title: str) -> list[list[str]]:
        """The cells of the table in the card whose title has this text."""
        return self.driver.execute_script("""
            const card = [...document.querySelectorAll(".card")].find(
                each => each.querySelector("h2").textContent.includes(arguments[0]));
            return [...card.querySelectorAll("tbody tr")].map(row => [...row.cells].map(cell => cell.textContent))""",
                                          title)

    def complaints(self) -> list[str]:
        """What the console has shown since the last call."""
        return [entry["message"][-400:] for entry in self.driver.get_log("browser")]
