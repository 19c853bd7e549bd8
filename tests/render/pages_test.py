"""Uses the pages of sweep and validate, and the timeline, in Chromium."""

import subprocess
from pathlib import Path

from page_case import ADD, BUILD, MARKUP, TRACES, PageCase, on_laptop_and_phone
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

    @on_laptop_and_phone
    def test_a_sweep_finds_moves_away_from_the_baseline(self, width: int) -> None:
        trace = self.write("units.txt", "kernel k grid 132 block 1024\ncompute 900 double\n")
        # Only a slow unit and a short launch together make the unit the bottleneck.
        keys = ["--vary=units.fp64.interval=2,4", "--vary=launch.overhead=90000,22000"]
        options = ["--set=launch.overhead=90000", f"--store={self.folder}/store"]
        self.browser.open(self.make_page("sweep", trace, *keys, *options), width)
        moves = self.browser.texts("#moves li")
        self.assertEqual(len(moves), 2)
        self.assertIn("with launch.overhead=22000: from launch overhead at", moves[0])
        self.assertIn("to FP64 units at 4", moves[0])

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
