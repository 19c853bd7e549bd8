"""What the tests that use a page in Chromium share. GPUSIM_BUILD names the build folder.

With SCREENSHOTS=FOLDER, it also saves each page at a laptop's and a phone's width.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import Browser

BUILD = Path(os.environ.get("GPUSIM_BUILD", "build")).resolve()
TRACES = Path("traces/h100").resolve()
ADD = Path("docs/lessons/kernels/add-with-copies.txt").resolve()
TWO_STREAMS = Path("docs/lessons/kernels/two-streams.txt").resolve()
MARKUP = "</script><script>window.ran=1</script><!--<img src=x>"


class PageCase(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(self.browser.take_faults(), [])

    def make_page(self, *arguments: str | Path) -> Path:
        page = self.folder / "page.html"
        command = [BUILD / "gpusim", *arguments, "--html", page]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return page

    def open_at_each_width(self, page: Path, name: str) -> None:
        for width, scheme in ((390, "dark"), (1280, "light")):
            self.browser.open(page, width, scheme)
            self.assertLessEqual(
                self.browser.evaluate("document.documentElement.scrollWidth"), width
            )
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.screenshot(Path(folder) / f"{name}-{width}.png")
