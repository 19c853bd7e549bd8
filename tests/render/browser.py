"""Headless Chromium under Selenium, with the few steps that the page tests repeat."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT_SECONDS = 120
# What the bars of a browser leave of a phone's screen.
PHONE_HEIGHT = 640
OWN_PAGES = ("file:", "http://127.0.0.1:")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--hide-scrollbars",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise RuntimeError(f"put one of these on the PATH: {', '.join(filter(None, names))}")


class Browser:
    def __init__(self) -> None:
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = webdriver.ChromeOptions()
        options.binary_location = find_program(
            os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"
        )
        for flag in [*FLAGS, f"--user-data-dir={self._profile.name}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        # With the driver's path given, Selenium does not try to download one.
        self._driver = webdriver.Chrome(
            options=options, service=Service(find_program("chromedriver"))
        )
        self._driver.set_script_timeout(TIMEOUT_SECONDS)
        # What the browser's own start page has requested is no fault of ours.
        self.navigate("about:blank")
        self.take_faults()

    def close(self) -> None:
        self._driver.quit()
        self._profile.cleanup()

    def open(
        self, page: Path | str, width: int = 1280, scheme: str = "light", fragment: str = ""
    ) -> None:
        """Loads a file or an address afresh, as a link from elsewhere does."""
        self._resize(width, 800 if width > 400 else PHONE_HEIGHT)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.navigate("about:blank")
        # The history has room for only 50 entries.
        self._driver.execute_cdp_cmd("Page.resetNavigationHistory", {})
        self.navigate((page.resolve().as_uri() if isinstance(page, Path) else page) + fragment)
        self._settle()

    def back(self) -> None:
        self._driver.back()
        self._settle()

    def forward(self) -> None:
        self._driver.forward()
        self._settle()

    def reload(self) -> None:
        self._driver.refresh()
        self._settle()

    def enter_frame(self, selector: str) -> None:
        self._driver.switch_to.frame(self.find(selector))

    def wait_until(self, expression: str) -> None:
        WebDriverWait(self._driver, TIMEOUT_SECONDS, 0.05).until(
            lambda _: self.evaluate(expression)
        )

    def navigate(self, url: str) -> None:
        self._driver.get(url)

    def evaluate(self, expression: str) -> Any:
        """Waits for the value, if it is a promise."""
        return self._driver.execute_script(f"return {expression}")

    def find(self, selector: str) -> Any:
        return self._driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> str:
        return str(self.find(selector).get_property("textContent"))

    def texts(self, selector: str) -> list[str]:
        """With ordinary spaces in place of those that do not break."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return [
            text.replace("\u00a0", " ") for text in self._driver.execute_script(script, selector)
        ]

    def rows(self, table: str) -> list[dict[str, str]]:
        """The cells of the table with this label, by their headings."""
        headings = self.texts(f"[aria-label={table}] th")
        cells = self.texts(f"[aria-label={table}] td")
        starts = range(0, len(cells), len(headings))
        return [dict(zip(headings, cells[start:], strict=False)) for start in starts]

    def value(self, selector: str) -> str:
        return str(self.find(selector).get_property("value"))

    def is_on_screen(self, selector: str) -> bool:
        """Whether the whole element is in the window, and no part that scrolls hides it."""
        script = """
            const box = arguments[0].getBoundingClientRect();
            const frame = arguments[0].closest(".table")?.getBoundingClientRect() ?? box;
            return box.height > 0 && box.top >= Math.max(0, frame.top) - 1
                && box.bottom <= Math.min(innerHeight, frame.bottom) + 1;"""
        return bool(self._driver.execute_script(script, self.find(selector)))

    def choose(self, selector: str, label: str) -> None:
        Select(self.find(selector)).select_by_visible_text(label)

    def count(self, selector: str) -> int:
        return len(self._driver.find_elements(By.CSS_SELECTOR, selector))

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, on the first such element that has the text in it."""
        elements = self._driver.find_elements(By.CSS_SELECTOR, selector)
        target = next(each for each in elements if text in each.get_property("textContent"))
        self._driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", target)
        target.click()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self._driver).send_keys(*keys).perform()

    def paste_over(self, selector: str, text: str) -> None:
        self.find(selector).send_keys(Keys.CONTROL, "a")
        self._driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def download(self, selector: str, expected: Path) -> None:
        """Presses Enter on a button, and waits until the file that it saves is there."""
        behaviour = {"behavior": "allow", "downloadPath": str(expected.parent)}
        self._driver.execute_cdp_cmd("Page.setDownloadBehavior", behaviour)
        self.find(selector).send_keys(Keys.ENTER)
        WebDriverWait(self._driver, TIMEOUT_SECONDS).until(lambda _: expected.exists())

    def screenshot(self, path: Path) -> None:
        self._resize(*self.evaluate("[innerWidth, document.documentElement.scrollHeight]"))
        self._driver.save_screenshot(str(path))

    def take_faults(self) -> list[str]:
        """Exceptions, console messages and requests for anything but the page itself."""
        faults = ["console: " + entry["message"] for entry in self._driver.get_log("browser")]
        for entry in self._driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"]
                is_page = url.startswith(OWN_PAGES) and event["params"]["type"] == "Document"
                if not is_page and not url.startswith("data:"):
                    faults.append(url)
        return faults

    def _settle(self) -> None:
        # The playground goes on starting after it has loaded.
        self.evaluate("typeof ready === 'object' && ready")
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def _resize(self, width: int, height: int) -> None:
        """A window cannot be made as narrow as a phone's screen, so the size is emulated."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
