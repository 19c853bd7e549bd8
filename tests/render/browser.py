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
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT_SECONDS = 120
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

    def open(self, page: Path, width: int = 1280, scheme: str = "light") -> None:
        self._resize(width, 800)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.navigate(page.resolve().as_uri())
        # The playground goes on starting after it has loaded.
        self.evaluate("typeof ready === 'object' && ready")

    def navigate(self, url: str) -> None:
        self._driver.get(url)

    def evaluate(self, expression: str) -> Any:
        """Waits for the value, if it is a promise."""
        return self._driver.execute_script(f"return {expression}")

    def find(self, selector: str) -> Any:
        return self._driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> str:
        return str(self.find(selector).get_property("textContent"))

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
                is_page = url.startswith("file:") and event["params"]["type"] == "Document"
                if not is_page and not url.startswith("data:"):
                    faults.append(url)
        return faults

    def _resize(self, width: int, height: int) -> None:
        """A window cannot be made as narrow as a phone's screen, so the size is emulated."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
