"""Uses each HTML page in Chromium."""

import os
import subprocess
from pathlib import Path

from page_case import ADD, BUILD, MARKUP, TRACES, TWO_STREAMS, PageCase
from selenium.webdriver.common.keys import Keys

TRACE_ENGINE = "devtools://devtools/bundled/models/trace/trace.js"


class PageTest(PageCase):
    def test_console_messages_exceptions_and_requests_are_noticed(self) -> None:
        page = self.folder / "faulty.html"
        page.write_text("<img src=absent.png><script>console.log('said'); undeclared()</script>")
        self.browser.open(page)
        faults = self.browser.take_faults()
        self.assertIn((self.folder / "absent.png").as_uri(), faults)
        self.assertIn("said", str(faults))
        self.assertIn("undeclared is not defined", str(faults))

    def test_explain_steps_by_mouse_and_by_keyboard(self) -> None:
        page = self.make_page("explain", "shared", "float a[32][8]; a[threadIdx.x][5]")
        self.open_at_each_width(page, "explain")
        self.assertEqual(self.browser.count(".row"), 8)
        self.browser.click(".stepper button", "Next")
        self.assertEqual(self.browser.text("output"), "wavefront 1: lanes 0-3")
        self.browser.press(Keys.ENTER)
        self.assertEqual(self.browser.text("output"), "wavefront 2: lanes 4-7")
        self.assertEqual(self.browser.count(".row.dimmed"), 7)

    def test_run_sorts_and_shows_an_instruction(self) -> None:
        self.open_at_each_width(self.make_page("run", TRACES / "transpose_tiled.gtrace"), "run")
        self.assertIn("25\u00a0MiB read", self.browser.text(".hierarchy"))
        self.assertEqual(self.browser.count(".plot .lines path"), 4)
        self.assertIn("32-way", self.browser.text("#instruction"))
        self.assertIn("tile[threadIdx.x][threadIdx.y + row]", self.browser.text("#instruction"))

        self.browser.click("tbody td", "STS")
        self.assertIn("no bank conflict", self.browser.text("#instruction"))
        self.browser.click("th button", "Wasted")
        self.assertIn("LDS", self.browser.text("tbody tr"))
        self.browser.press(*[Keys.TAB] * 4, Keys.DOWN, Keys.ENTER)
        self.assertIn(
            self.browser.text("tbody tr + tr button"), self.browser.text("#instruction pre")
        )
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
        self.browser.click(".remedy button", "Show kernel 2")
        self.assertIn("Kernel 2", self.browser.text("#kernel h2"))
        self.assertIn("97% lost to conflicts", self.browser.text(".hierarchy"))
        self.assertIsNone(self.browser.evaluate("window.ran"))

        command = self.browser.text("#instruction code")
        path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
        shown = subprocess.check_output(["sh", "-c", command], env={"PATH": path}, text=True)
        self.assertIn("32-way", shown)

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

    def test_a_thousand_kernels_are_drawn_only_as_needed(self) -> None:
        trace = self.folder / "many.txt"
        trace.write_text(
            "".join(f"kernel k{n}\nload shared 0 stride {4 * (n % 64)}\n" for n in range(1000))
        )
        page = self.make_page("run", trace)
        self.assertLess(page.stat().st_size, 2_500_000)
        self.open_at_each_width(page, "many")
        self.assertLess(self.browser.count("*"), 5000)
        self.browser.paste_over("[type=search]", "k968")
        self.browser.click("[aria-label=Launches] tbody button")
        self.assertEqual(self.browser.text("#kernel h2"), "Kernel 969: k968")
        self.assertIn("8-way", self.browser.text("#instruction"))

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
        self.assertIn("They overlap", self.browser.text(".controls"))
        self.browser.click("[aria-label=Launches] tbody td", "left")
        self.assertIn("beside kernel #2 right", self.browser.text("#kernel"))

    def test_the_timeline_loads_in_the_trace_engine_of_devtools(self) -> None:
        command: list[str | Path] = [BUILD / "gpusim", "run", ADD, "--timeline", "-"]
        timeline = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.browser.navigate(TRACE_ENGINE)
        spans = self.browser.evaluate(f"""(async () => {{
            const engine = await import("{TRACE_ENGINE}");
            const model = engine.TraceModel.Model.createWithAllHandlers();
            await model.parse(({timeline}).traceEvents);
            const data = model.parsedTrace().data;
            const spans = {{}};
            for (const track of engine.Handlers.Threads.threadsInTrace(data)) {{
                const inSm = data.Meta.processNames.get(track.pid).args.name.startsWith("SM ");
                const name = inSm ? "blocks" : track.name;
                spans[name] = (spans[name] ?? 0) + track.tree.roots.size;
            }}
            return spans;
        }})()""")
        engines = {"Compute": 1, "Copy engine 1": 2, "Copy engine 2": 1}
        self.assertEqual(spans, {"Default stream": 4, **engines, "blocks": 4096})
        # The engine's own modules count as requests.
        faults = self.browser.take_faults()
        self.assertEqual([fault for fault in faults if not fault.startswith("devtools:")], [])

    def test_validate_plots_each_kernel(self) -> None:
        names = ("latency_l1", "texture_1d", "copy_1_byte")
        traces = [TRACES / f"{name}.gtrace" for name in names]
        page = self.make_page(
            "validate", *traces, "--tolerance", "none", "--mean-tolerance", "none"
        )
        self.open_at_each_width(page, "validate")
        self.assertEqual(self.browser.count(".plot path > title"), len(names))
        self.browser.evaluate("document.querySelector('select').focus()")
        labels = set()
        for _ in range(self.browser.count("option")):
            labels.add(self.browser.text("tbody"))
            self.browser.press(Keys.DOWN)
        self.assertGreater(len(labels), 5)

    def test_sampled_pages_give_each_estimate_with_its_interval(self) -> None:
        trace = self.folder / "long.txt"
        trace.write_text("kernel work grid 60000 block 256\nload 0x10000000\ncompute 8\n")
        self.open_at_each_width(self.make_page("run", trace, "--sample"), "sampled")
        self.assertRegex(self.browser.text(".facts"), r"~[\d.]+ µs ±[\d.]+%")
        self.assertIn("Sampled: cut short", self.browser.text("#kernel"))
        self.browser.click(".estimates summary")
        self.assertRegex(self.browser.text(".estimates tbody tr"), r"^active_cycles[\d,]{15,}$")

        options = ["--sample", "--vary=sm.count=66,132", f"--store={self.folder}/store"]
        self.open_at_each_width(self.make_page("sweep", trace, *options), "sampled-sweep")
        self.assertRegex(self.browser.text("#runs"), r"~0\.\d\d× \(0\.\d\d× to 0\.\d\d×\)")

    def test_sweep_shows_and_saves_each_plot(self) -> None:
        traces = [self.folder / "<b>.txt", self.folder / "stream.txt"]
        traces[0].write_text("kernel k grid 8 block 256\nload shared 128*lane repeat 64\n")
        traces[1].write_text("kernel k grid 64 block 256\nload 0x100000 step 64KiB repeat 8\n")
        page = self.make_page(
            "sweep",
            *traces,
            "--vary=shared.banks=16,32,33",
            "--vary=dram.channels=2,80",
            f"--title={MARKUP}",
            f"--store={self.folder}/store",
            f"--svg={self.folder}/plots",
        )
        self.open_at_each_width(page, "sweep")
        self.assertEqual(self.browser.count(".plot svg"), 5)
        self.assertIn(MARKUP, self.browser.text("h1"))
        self.assertIsNone(self.browser.evaluate("window.ran"))
        self.assertIn("<b>: from shared memory and L1 data at", self.browser.text("#moves"))

        self.browser.evaluate("document.querySelector('#speedup select').focus()")
        self.browser.press(Keys.DOWN)
        self.assertIn("Speed-up by DRAM channels", self.browser.text("#speedup svg"))
        name = "speedup-dram.channels.svg"
        self.browser.download("#speedup button", self.folder / name)
        self.assertEqual(
            (self.folder / name).read_text(), (self.folder / "plots" / name).read_text()
        )

        self.assertEqual(self.browser.count("#runs tbody tr"), 12)
        self.browser.paste_over("[type=search]", "stream banks=33")
        self.assertEqual(self.browser.count("#runs tbody tr"), 2)

        self.browser.open(page, scheme="dark")
        paper = "getComputedStyle(document.querySelector('.paper')).fill"
        self.assertEqual(
            self.browser.evaluate(paper),
            self.browser.evaluate("getComputedStyle(document.body).backgroundColor"),
        )

    def test_an_incomplete_kernel_has_no_time(self) -> None:
        trace = self.folder / "partial.txt"
        trace.write_text("kernel a\nUTMALDG.2D\nload 0x1000\nkernel b\nUTMALDG.2D\n")
        self.browser.open(self.make_page("run", trace))
        text = self.browser.text("main")
        self.assertIn("2 launches take an unknown time", text)
        self.assertNotRegex(text, r"\d \u00b5s|GB/s|of peak|NaN")

    def test_playground_follows_typing_and_agrees_with_the_command(self) -> None:
        code = "double tile[64][24]; tile[threadIdx.x * 2][3]"
        self.browser.open(self.make_page("explain", "shared", code))
        expected = self.browser.text(".explanation")

        self.open_at_each_width(BUILD / "playground.html", "playground")
        self.assertIn("32-way", self.browser.text("#answer"))
        self.browser.paste_over("[name=banks]", "33")
        self.assertIn("no bank conflict", self.browser.text("#answer"))
        self.browser.click("#examples button", "Misaligned")
        self.assertIn("5 sectors where 4 would do", self.browser.text("#answer"))
        self.browser.click("#examples button", "Padded")
        self.browser.paste_over("textarea", code)
        self.assertEqual(self.browser.text("#answer"), expected)
        self.browser.paste_over("textarea", "1 / (lane - 3) + 9 // <b>")
        self.assertIn(
            "lane 3 divides by zero\n  1 / (lane - 3) + 9 // <b>\n    ^",
            self.browser.text("#error"),
        )
        self.browser.paste_over("textarea", "(" * 5000)
        self.assertIn("nested", self.browser.text("#error"))

    def test_playground_knows_swizzles_and_the_layouts_of_wgmma(self) -> None:
        self.browser.open(BUILD / "playground.html")
        self.browser.click("#examples button", "Swizzled ldmatrix")
        self.assertIn("no bank conflict", self.browser.text("#answer"))
        self.browser.find("[name=swizzle]").send_keys("none")
        self.assertIn("give its map the 128-byte swizzle", self.browser.text("#answer"))
        self.browser.click("#examples button", "TMA tile")
        self.assertIn("0x4000004000010002", self.browser.text("#answer"))
        self.browser.click("#examples button", "Accumulator")
        self.assertIn("Each thread holds 64 values", self.browser.text("#answer"))

    def test_playground_obeys_the_rules_of_the_chosen_gpu(self) -> None:
        self.browser.open(BUILD / "playground.html")
        self.browser.find("[name=gpu]").send_keys("g80")
        self.assertIn("16-way", self.browser.text("#answer"))
        self.browser.click("#examples button", "Misaligned")
        self.assertIn("32 sectors where 4 would do", self.browser.text("#answer"))
        self.assertIn("on g80 (not validated)", self.browser.text("#answer"))
