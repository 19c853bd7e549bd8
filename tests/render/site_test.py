"""Uses the site of `make site` in Chromium, as a copy under a sub-path of a static host."""

import functools
import http.server
import os
import re
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any

from browser import TIMEOUT_SECONDS
from page_case import BUILD, PageCase
from selenium.webdriver.support.wait import WebDriverWait

SUB_PATH = "courses/gpu"
SCREENS = ((390, "dark"), (1280, "light"))
STATUS = "document.querySelector('.md-search-result__meta').textContent"
# Each report of the gallery, a part of it that its script draws, and what that says.
REPORTS = {
    "kernel's report": ("#kernel", "conflict"),
    "program's report": ("#program", "The streams over time"),
    "explanation": (".explanation", "32-way"),
    "sweep": ("#speedup svg", "Speed-up by shared memory banks"),
    "validation": (".plot svg", "Simulated"),
}


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        # A browser asks the host for this of its own accord, where a page names no icon.
        if self.path == "/favicon.ico":
            self.send_response(http.HTTPStatus.NO_CONTENT)
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *_: Any) -> None:
        pass


class SiteTest(PageCase):
    site: Path
    address: str

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        host = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.site = shutil.copytree(BUILD / "site", Path(host, SUB_PATH), symlinks=True)
        handler = functools.partial(QuietHandler, directory=host)
        server = cls.enterClassContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.shutdown)
        cls.address = f"http://127.0.0.1:{server.server_port}/{SUB_PATH}/"

    def tearDown(self) -> None:
        icon = self.address.replace(f"{SUB_PATH}/", "favicon.ico")
        faults = self.browser.take_faults()
        self.assertEqual([each for each in faults if not each.startswith((self.address, icon))], [])

    def set_screen(self, width: int, scheme: str) -> None:
        # The theme remembers the colours that it first found.
        self.visit("")
        self.browser.evaluate("localStorage.clear()")
        blank = self.folder / "blank.html"
        blank.touch()
        self.browser.open(blank, width, scheme)

    def visit(self, path: str) -> None:
        self.browser.navigate(self.address + path)

    def wait_until(self, expression: str) -> None:
        wait = WebDriverWait(self.browser, TIMEOUT_SECONDS / 4, poll_frequency=0.1)
        wait.until(lambda _: self.browser.evaluate(f"Boolean({expression})"), expression)

    def follow(self, selector: str, text: str, path: str) -> None:
        self.browser.click(selector, text)
        self.wait_until(
            f"location.pathname.endsWith('{path}') && document.readyState == 'complete'"
        )

    def assert_fits(self, name: str) -> None:
        needed, width = self.browser.evaluate("[document.documentElement.scrollWidth, innerWidth]")
        self.assertLessEqual(needed, width, name)

    def texts(self, selector: str) -> list[str]:
        found = f"[...document.querySelectorAll(`{selector}`)]"
        return list(self.browser.evaluate(f"{found}.map((each) => each.textContent.trim())"))

    def test_the_folder_stands_alone(self) -> None:
        files = [path for path in self.site.rglob("*") if not path.is_dir()]
        self.assertEqual([path for path in files if path.is_symlink()], [])
        places = [os.fsencode(f"{place}/") for place in (Path.cwd(), BUILD)]
        places.append(os.fsencode(Path(tempfile.gettempdir(), tempfile.gettempprefix())))
        for path in files:
            self.assertFalse(any(place in path.read_bytes() for place in places), path)

    def test_every_page_fits_a_phone_and_has_its_markdown_rendered(self) -> None:
        self.set_screen(*SCREENS[0])
        prose = """[...document.querySelectorAll("article :is(p, li, td, details)")]
            .flatMap((each) => [...each.childNodes]).map((each) => each.nodeValue).join("")"""
        for page in [Path("index.md"), *sorted(Path("docs").rglob("*.md"))]:
            self.visit(str(page.with_suffix(".html")).replace("README", "index"))
            self.assert_fits(str(page))
            self.assertNotRegex(self.browser.evaluate(prose), r"`|\]\(|\|---|\n- |!!!", page)

    def test_the_navigation_follows_the_readme(self) -> None:
        self.set_screen(*SCREENS[1])
        self.visit("")
        self.assertIn("A cycle-level, trace-driven simulator", self.browser.text("article"))
        self.assertEqual(
            self.texts(".md-nav--primary > ul > li > :is(a, label:not([for=__toc]))"),
            ["Home", "Analysing a program", "What-if studies", "Lessons"]
            + ["Playground", "Example reports", "Reference"],
        )
        links = "[...document.querySelectorAll('.md-nav--primary a')].map((a) => a.href).join()"
        self.assertEqual(
            re.findall(r"lessons/(\d[^.]*)", self.browser.evaluate(links)),
            sorted(path.stem for path in Path("docs/lessons").glob("[0-9]*.md")),
        )
        self.follow(".md-nav--primary a", "Playground", "playground.html")

    def test_search_leads_to_the_page(self) -> None:
        searches = {"bank conflict": "lessons/07-bank-conflicts.html", "MSHR": "glossary.html"}
        for width, scheme in SCREENS:
            self.set_screen(width, scheme)
            for words, page in searches.items():
                self.visit("docs/sweep.html")
                if width == SCREENS[0][0]:
                    self.browser.click(".md-header__button[for=__search]")
                self.browser.click("[name=query]")
                self.wait_until(f"{STATUS}.includes('Type to start')")
                self.browser.press(words)
                result = f".md-search-result__item:nth-child(-n+5) > a[href*='{page}']"
                asked = f"[href*='{words.split()[-1]}' i]"
                self.wait_until(f'document.querySelector("{result}{asked}")')
                self.follow(result, "", page)
                self.assertIn(words, self.browser.text("article"))
                self.assert_fits(page)

    def test_a_lesson_leads_to_its_answer_its_kernel_and_the_playground(self) -> None:
        for screen in SCREENS:
            self.set_screen(*screen)
            self.visit("docs/lessons/05-coalescing.html")
            self.browser.click("article summary", "Answer")
            self.assertIn("gpusim explain", self.browser.find("article details[open] pre").text)
            self.follow("article a", "gather.cu", "gather.cu.html")
            source = Path("docs/lessons/kernels/gather.cu").read_text()
            self.assertEqual(self.browser.text("article pre code").strip(), source.strip())

            self.visit("docs/lessons/07-bank-conflicts.html")
            self.follow("article a", "playground", "playground.html")
            self.browser.evaluate("ready")
            self.browser.paste_over("textarea", "float tile[32][34]; tile[threadIdx.x][5]")
            self.assertIn("2-way", self.browser.text("#answer"))
            self.assertNotIn("32-way", self.browser.text("#answer"))
            self.assert_fits("playground")

    def test_each_report_of_the_gallery_opens(self) -> None:
        for screen in SCREENS:
            self.set_screen(*screen)
            for name, (selector, text) in REPORTS.items():
                self.visit("site/gallery.html")
                page = re.split("[' ]", name)[0] + ".html"
                self.follow("article strong a", f"Open the {name}", page)
                self.assertIn(text, self.browser.text(selector))
                self.assert_fits(name)
