"""Headless Chromium and Firefox, and `reprise web` for them to look at."""

import json
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import harness
from marionette import Marionette

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars"]
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "browser.download.folderList": 2,
               "browser.download.alwaysOpenPanel": False, "browser.download.viewableInternally.enabledTypes": "",
               "widget.gtk.overlay-scrollbars.enabled": True, "dom.ipc.processPrelaunch.enabled": False}
SOURCES = harness.ROOT / "tests/e2e/web"


def programs() -> Path:
    """The classes of tests/e2e/web."""
    return harness.compile_files(*sorted(SOURCES.glob("*.java")))


@contextmanager
def serving(store: Path, *words: harness.Word) -> Iterator[str]:
    """Gives the address that the server prints."""
    with subprocess.Popen([harness.REPRISE, "web", "--store", store, *words], env=harness.environment(),
                          cwd=store.parent, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip() if server.stdout else ""
        finally:
            server.terminate()


class Browser(ABC):
    driver: Any

    @abstractmethod
    def resize(self, width: int, height: int) -> None:
        """Of the page, without the window around it."""

    @abstractmethod
    def prefer(self, scheme: str) -> None:
        """Light or dark."""

    @abstractmethod
    def complaints(self) -> list[str]:
        """What the console has shown since the last call."""

    def quit(self) -> None:
        self.driver.quit()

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

    def press(self, text: str) -> None:
        """Clicks the first button or summary whose text starts so."""
        self.driver.execute_script("""
            const found = [...document.querySelectorAll("button, summary")].find(
                each => each.textContent.startsWith(arguments[0]) && each.checkVisibility());
            found.scrollIntoView({block: "center"});
            return found""", text).click()
        self.settle()

    def is_in_sight(self, selector: str) -> bool:
        """Whether its top left corner is in the window, and nothing covers it."""
        return self.driver.execute_script("""
            const element = document.querySelector(arguments[0]), {left, top} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(left + 6, top + 6))""", selector)


class Chromium(Browser):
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

    def complaints(self) -> list[str]:
        return [entry["message"][-400:] for entry in self.driver.get_log("browser")]


class Firefox(Browser):
    def __init__(self, downloads: Path) -> None:
        profile = downloads / "firefox"
        profile.mkdir()
        preferences = [*PREFERENCES.items(), ("browser.download.dir", str(downloads))]
        (profile / "user.js").write_text(
            "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access", "--no-remote", "--profile",
             profile], env=harness.environment({"HOME": profile}), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        self.driver = None
        self.until(lambda: self.process.poll() is not None or port.exists() and port.read_text())
        self.marionette = Marionette(int(port.read_text()))
        self.driver = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())
        self.marionette.ask("WebDriver:SetWindowRect", width=1500, height=1100)
        self.resize(1360, 900)
        self.complaints()

    def resize(self, width: int, height: int) -> None:
        # A window cannot be as narrow as a phone.
        self.marionette.in_browser("""
            const {style} = gBrowser.selectedBrowser;
            style.minWidth = style.maxWidth = `${arguments[0]}px`;
            style.minHeight = style.maxHeight = `${arguments[1]}px`""", width, height)
        self.until(lambda: self.driver.execute_script("return [innerWidth, innerHeight]") == [width, height])

    def prefer(self, scheme: str) -> None:
        self.marionette.in_browser("Services.prefs.setIntPref(...arguments)",
                                   "layout.css.prefers-color-scheme.content-override", int(scheme == "light"))

    def complaints(self) -> list[str]:
        return self.marionette.in_browser("""
            const all = Services.console.getMessageArray();
            Services.console.reset();
            return all.filter(each => each instanceof Ci.nsIScriptError && /^(data|http|file):/.test(each.sourceName)
                                      && !(each.flags & (each.warningFlag | each.infoFlag)))
                      .map(each => each.errorMessage)""")

    def quit(self) -> None:
        super().quit()
        self.process.wait(harness.TIMEOUT_SECONDS)


# REPRISE_BROWSER=firefox has all tests of the page use that.
USUAL: type[Chromium | Firefox] = Firefox if os.environ.get("REPRISE_BROWSER") == "firefox" else Chromium
