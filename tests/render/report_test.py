"""Uses the report of a run in Chromium."""

import os
import re
import subprocess
from pathlib import Path

from page_case import ADD, BUILD, MARKUP, TRACES, TWO_STREAMS, PageCase, at_each_width
from selenium.webdriver.common.keys import Keys

# Its second kernel is not the longest, and has a remedy at each of two instructions.
TWO_FAULTS = """kernel busy grid 132 block 32
compute 8000
kernel turn grid 132 block 256
load shared 128*lane repeat 16
barrier
load 0x10000000 stride 128 step 8MiB repeat 4
"""
COPY_ONLY = "copy h2d 0x10000000 4MiB pageable\n"
SOURCES = """kernel k
source "/elsewhere/project/lib/a.cu"
source "/elsewhere/<b>.cuh"
source "/usr/local/cuda/include/sm_60_atomic_functions.hpp"
load 0x1000 stride 128 line 1 text "FIRST"
load 0x1000 stride 64 line 2 text "SECOND"
load 0x1000 file 1 line 1 text "THIRD"
load 0x1000 file 2 line 1 text "TOOLKIT"
"""


class ReportTest(PageCase):
    def test_run_sorts_and_shows_an_instruction(self) -> None:
        self.open_at_each_width(self.make_page("run", TRACES / "transpose_tiled.gtrace"), "run")
        self.assertIn("25.0\u00a0MiB read", self.browser.text(".hierarchy"))
        self.assertEqual(self.browser.count(".plot .lines path"), 4)
        self.assertIn("32-way", self.browser.text("#instruction"))
        self.assertIn("tile[threadIdx.x][threadIdx.y + row]", self.browser.text("#instruction"))

        self.browser.click("tbody td", "STS")
        self.assertIn("no bank conflict", self.browser.text("#instruction"))
        self.browser.click("th button", "Wasted")
        self.assertIn("LDS", self.browser.text("tbody tr"))
        # The Tab key stops at the chosen row.
        below = self.browser.text("[aria-current=true] + tr button")
        self.browser.press(*[Keys.TAB] * 4, Keys.DOWN, Keys.ENTER)
        self.assertIn(below, self.browser.text("#instruction pre"))
        self.browser.click("tbody td", "LDS")
        self.browser.click(".stepper button", "Back")
        self.assertEqual(self.browser.text("output"), "wavefront 32: lane 31")

    def test_run_leads_with_what_to_change(self) -> None:
        trace = self.folder / "two.txt"
        trace.write_text(
            "kernel busy grid 132 block 256\ncompute 4000\n"
            f'kernel "{MARKUP}" grid 132 block 256\nload shared 128*lane repeat 16\n'
        )
        self.open_at_each_width(self.make_page("run", trace), "advice")
        self.assertIn("What to change", self.browser.text("main h2"))
        self.assertIn("Bank conflicts", self.browser.text(".remedy h3"))
        self.assertIn("Pad each row", self.browser.text(".remedy"))
        self.assertIn("Kernel 1", self.browser.text("#kernel h2"))
        self.browser.click(".remedy a", "Show kernel 2")
        self.assertIn("Kernel 2", self.browser.text("#kernel h2"))
        self.assertIn("97% lost to conflicts", self.browser.text(".hierarchy"))
        self.assertIsNone(self.browser.evaluate("window.ran"))

    @at_each_width
    def test_the_offered_command_runs_and_gives_the_pages_saving(self, width: int) -> None:
        trace = self.folder / "it's tiled.gtrace"
        trace.write_bytes((TRACES / "transpose_tiled.gtrace").read_bytes())
        for options in (["--config=h200", "--set=sm.count=100"], ["--caches=cold"]):
            self.browser.open(self.make_page("run", trace, *options), width)
            command = self.browser.text("#instruction .command")
            path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
            printed = subprocess.check_output(["sh", "-c", command], env={"PATH": path}, text=True)
            [(cycles, saved)] = re.findall(
                r"of (\S+): the fix saves (\S+)", " ".join(printed.split())
            )
            self.assertIn(f"{saved} of {cycles} cycles", self.browser.text(".remedy .saving"))

    @at_each_width
    def test_the_verdict_is_the_terminals(self, width: int) -> None:
        page = self.make_page("run", TRACES / "register_banks_mixed.gtrace")
        self.browser.open(page, width)
        [verdict] = re.findall(r"Bottleneck (.*?grid\.) ", " ".join(self.screen_of(page).split()))
        self.assertIn("Close to it: too small a grid", verdict)
        self.assertIn(verdict, self.browser.text("#kernel"))

    def test_names_and_source_stay_text(self) -> None:
        (self.folder / "a.cu").write_text(MARKUP + "\n")
        (self.folder / "notes.txt").write_text("not source\n")
        trace = self.folder / "<b>.txt"
        trace.write_text(
            f'kernel "{MARKUP}"\nsource "/elsewhere/a.cu"\nsource "{self.folder}/notes.txt"\n'
            f'load 0x1000 stride 8 line 1 text "{MARKUP}"\ncompute file 1 line 1\n'
        )
        self.browser.open(self.make_page("run", trace, "--sources", self.folder))
        self.assertIn("<b>.txt", self.browser.text("h1"))
        self.assertIn(MARKUP, self.browser.text("#kernel h2"))
        self.assertEqual(self.browser.text("#instruction pre").count(MARKUP), 2)
        self.assertNotIn("not source", self.browser.text("body"))
        self.assertIsNone(self.browser.evaluate("window.ran"))

        self.browser.open(self.make_page("explain", trace))
        self.assertIn(MARKUP, self.browser.text(".explanation pre"))
        self.assertIsNone(self.browser.evaluate("window.ran"))

    def test_run_draws_the_roofline_and_where_the_energy_went(self) -> None:
        self.open_at_each_width(self.make_page("run", TRACES / "triad.gtrace"), "roofline")
        self.assertIn("FP32, 66.9 TFLOP/s", self.browser.text(".energy .plot"))
        self.assertEqual(self.browser.count(".energy .plot path[fill-opacity] title"), 3)
        self.assertIn("DRAM", self.browser.text(".energy .share"))

    def test_run_draws_the_whole_program(self) -> None:
        self.open_at_each_width(self.make_page("run", ADD), "program")
        self.assertIn("Pageable copy to the GPU (2)", self.browser.text("#program"))
        self.assertEqual(self.browser.count(".lanes"), 3)
        self.assertEqual(self.browser.count(".lanes path:not([opacity])"), 3)
        self.assertIn("already in the L2", self.browser.text("#kernel"))

    def test_run_draws_overlapping_kernels_in_lanes(self) -> None:
        self.open_at_each_width(self.make_page("run", TWO_STREAMS), "overlap")
        # The compute engine has two lanes, and each stream has one.
        self.assertEqual(self.browser.count(".lanes"), 3)
        self.assertEqual(self.browser.count(".lanes svg"), 4)
        self.assertIn("up to 2 at once", self.browser.text("#program"))
        self.assertIn("They overlap", self.browser.text("#totals"))
        self.browser.click("[aria-label=Launches] tbody td", "left")
        self.assertIn("beside kernel #2 right", self.browser.text("#kernel"))

    def test_a_program_of_only_copies_has_its_steps(self) -> None:
        self.browser.open(self.make_page("run", self.write("copy.txt", COPY_ONLY)))
        self.assertEqual(self.browser.texts("h2"), ["The whole program"])

    def test_an_incomplete_kernel_has_no_time(self) -> None:
        trace = self.folder / "partial.txt"
        trace.write_text("kernel a\nUTMALDG.2D\nload 0x1000\nkernel b\nUTMALDG.2D\n")
        self.browser.open(self.make_page("run", trace))
        text = self.browser.text("main")
        self.assertIn("2 launches take an unknown time", text)
        self.assertIn("The first launch is kernel 1", self.browser.text("#advice"))
        self.assertNotRegex(text, r"\d \u00b5s|GB/s|of peak|NaN")


class OpeningTest(PageCase):
    def with_an_assumption(self, *arguments: str | Path) -> Path:
        page = self.make_page("run", *arguments, "--set", "l2.size=32MiB")
        self.assertIn("Note ", self.screen_of(page).split("==")[0])
        return page

    def first_after_the_title(self) -> str:
        return str(self.browser.find("h1 + p ~ :not(script)").get_attribute("id"))

    @at_each_width
    def test_the_first_screen_has_the_change_and_its_saving(self, width: int) -> None:
        self.browser.open(self.with_an_assumption(TRACES / "transpose_tiled.gtrace"), width)
        self.assertEqual(self.first_after_the_title(), "advice")
        self.assertIn("Note: ", self.browser.text("#advice + p"))
        self.assertIn("Pad each row", self.browser.text(".remedy .bar + p"))
        for part in ("h3", ".saving", ".bar + p"):
            self.assertTrue(self.browser.is_on_screen(f".remedy {part}"), part)

    @at_each_width
    def test_with_no_remedy_it_leads_with_the_longest_bottleneck(self, width: int) -> None:
        trace = self.write(
            "fine.txt",
            "kernel brief grid 1056 block 256\ncompute 2\n"
            "kernel long grid 1056 block 256\ncompute 400\n",
        )
        for advice, reason in (("on", "would save much"), ("off", "--advice on")):
            self.browser.open(self.with_an_assumption(trace, "--advice", advice), width)
            self.assertEqual(self.first_after_the_title(), "advice")
            bottleneck = self.browser.rows("Launches")[0]["Bottleneck"]
            self.assertEqual(self.browser.text("#advice h3"), f"Bottleneck: {bottleneck}")
            self.assertIn(self.browser.text("#advice h3 + p"), self.browser.text("#kernel"))
            self.assertIn("kernel 2 (long)", self.browser.text("#advice"))
            self.assertIn(reason, self.browser.text("#advice"))
            self.assertTrue(self.browser.is_on_screen("#advice h3 + p"))

    @at_each_width
    def test_a_card_leads_to_its_kernel_and_its_instruction(self, width: int) -> None:
        page = self.make_page("run", self.write("two.txt", TWO_FAULTS), "--advice", "all")
        self.browser.open(page, width, fragment="#filter=busy")
        for line, opcode in (("two.txt:4", "LDS"), ("two.txt:6", "LDG")):
            [card] = [n for n, text in enumerate(self.browser.texts(".remedy h3")) if line in text]
            self.browser.click(f".remedy:nth-child({card + 1}) a", "Show the instruction")
            self.assertEqual(self.browser.text("#kernel h2"), "Kernel 2: turn")
            self.assertRegex(self.browser.text("#instruction pre"), rf"{opcode}.*\n{line}")
            self.assertIn(line, self.browser.text("[aria-label=Instructions] [aria-current=true]"))
            self.assertTrue(self.browser.is_on_screen("#instruction pre"))
        self.browser.click(".remedy a", "Show kernel 2")
        self.assertTrue(self.browser.is_on_screen("#kernel h2"))

    @at_each_width
    def test_what_is_chosen_comes_into_view(self, width: int) -> None:
        text = "".join(f"kernel k{n}\n" + "load shared 8*lane\n" * 30 for n in range(30))
        self.browser.open(self.make_page("run", self.write("many.txt", text)), width)
        self.browser.click("[aria-label=Launches] td button")
        self.assertTrue(self.browser.is_on_screen("#kernel h2"))
        self.assertTrue(self.browser.is_on_screen("#kernel .facts"))
        self.browser.click("[aria-label=Instructions] td button")
        self.assertTrue(self.browser.is_on_screen("#instruction pre"))
        self.assertTrue(self.browser.is_on_screen("#instruction h3"))


class SourcesTest(PageCase):
    @at_each_width
    def test_missing_files_are_named_once_and_at_their_instructions(self, width: int) -> None:
        self.browser.open(self.make_page("run", self.write("k.txt", SOURCES)), width)
        self.assertEqual(
            self.browser.texts("#missing li"), ["/elsewhere/<b>.cuh", "/elsewhere/project/lib/a.cu"]
        )
        self.assertIn("--sources FOLDER", self.browser.text("#missing"))
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
        self.browser.click("[aria-label=Instructions] td", "THIRD")
        self.assertRegex(self.browser.text(".missing"), "/elsewhere/<b>.cuh.*--sources FOLDER")
        self.browser.click("[aria-label=Instructions] td", "TOOLKIT")
        self.assertEqual(self.browser.count(".missing"), 0)

    @at_each_width
    def test_the_option_that_the_page_offers_finds_them(self, width: int) -> None:
        self.write("code/lib/a.cu", "first line\nsecond line\n")
        self.write("headers/<b>.cuh", "")
        folders = [f"--sources={self.folder / name}" for name in ("code", "headers")]
        self.browser.open(self.make_page("run", self.write("k.txt", SOURCES), *folders), width)
        self.assertEqual(self.browser.count("#missing, .missing"), 0)
        self.assertIn("first line", self.browser.text("#instruction pre"))
