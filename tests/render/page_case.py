"""What the tests that use a page in Chromium share. GPUSIM_BUILD names the build folder.

With SCREENSHOTS=FOLDER, it also saves each page at a laptop's and a phone's width.
"""

import functools
import os
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from browser import Browser

BUILD = Path(os.environ.get("GPUSIM_BUILD", "build")).resolve()
TRACES = Path("traces/h100").resolve()
ADD = Path("docs/lessons/kernels/add-with-copies.txt").resolve()
TWO_STREAMS = Path("docs/lessons/kernels/two-streams.txt").resolve()
MARKUP = "</script><script>window.ran=1</script><!--<img src=x>"


def at_widths(*widths: int) -> Callable[[Callable[[Any, int], None]], Callable[[Any], None]]:
    """Runs a test once for each width, which it takes as an argument."""

    def decorate(test: Callable[[Any, int], None]) -> Callable[[Any], None]:
        def run(case: unittest.TestCase) -> None:
            for width in widths:
                with case.subTest(width=width):
                    test(case, width)

        return run

    return decorate


on_laptop_and_phone = at_widths(1280, 390)
# For layouts, with the narrowest phone too.
at_each_width = at_widths(1280, 390, 320)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class PageCase(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self._pages: dict[tuple[str | Path, ...], Path] = {}

    def tearDown(self) -> None:
        self.assertEqual(self.browser.take_faults(), [])

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def make_page(self, *arguments: str | Path) -> Path:
        """A test runs each command once, however many widths it tries."""
        if arguments not in self._pages:
            page = self.folder / f"page-{len(self._pages)}.html"
            command = [BUILD / "gpusim", *arguments, "--html", page]
            page.with_suffix(".screen").write_bytes(subprocess.check_output(command))
            self._pages[arguments] = page
        return self._pages[arguments]

    def screen_of(self, page: Path) -> str:
        """What the command that made the page printed."""
        return page.with_suffix(".screen").read_text()

    def serve(self, page: Path) -> str:
        """The page's address on a server of the test's own."""
        handler = functools.partial(QuietHandler, directory=page.parent)
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/{page.name}"

    def open_at_each_width(self, page: Path, name: str) -> None:
        for width, scheme in ((390, "dark"), (1280, "light")):
            self.browser.open(page, width, scheme)
            self.assertLessEqual(
                self.browser.evaluate("document.documentElement.scrollWidth"), width
            )
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.screenshot(Path(folder) / f"{name}-{width}.png")
