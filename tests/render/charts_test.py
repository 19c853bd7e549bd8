"""Measures the charts' text as Chromium lays it out, on a laptop's screen and on a phone's."""

import itertools
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from page_case import BUILD, TRACES, PageCase

LEAST_TEXT_PIXELS = 10.95
PHONE = 390
KEY = re.compile(r"\b[a-z]\w*[._][a-z]")
KERNEL = "kernel k grid 8 block 256\nload 0x10000000\ncompute\nstore 0x20000000\n"
LONG_TRACES = [
    "llama3_8b_decode_batch_64_sequence_4096_flash_attention_forward_layer_17",
    "llama3_8b_decode_batch_64_sequence_4096_flash_attention_forward_layer_18",
    "W" * 45,
]
LONG_VARIANTS = [f"half the SMs and a much larger second-level cache mark {n}" for n in range(9)]
# Each chart of the page, with each choice of each menu. A line is a text or a part of one.
MEASURE = """(() => {
  const edges = (node) => node.getBoundingClientRect().toJSON();
  const measure = (svg) => ({
    title: svg.getAttribute("aria-label"),
    box: edges(svg),
    scrolls: svg.parentNode.scrollWidth > svg.parentNode.clientWidth,
    pageWidth: document.documentElement.scrollWidth,
    texts: [...svg.querySelectorAll("text")].map((text) => text.textContent),
    keys: [...svg.querySelectorAll(".keyed > title")].map((title) => title.textContent),
    lines: [...svg.querySelectorAll("text:not(:has(tspan)), tspan")].map((line) => ({
      text: line.textContent,
      pixels: parseFloat(getComputedStyle(line).fontSize) * svg.getScreenCTM().a,
      ...edges(line),
    })),
  });
  const within = (node) => [...node.querySelectorAll(".plot svg")].map(measure);
  const charts = within(document);
  for (const menu of document.querySelectorAll("select")) {
    for (let choice = 1; choice < menu.length; ++choice) {
      menu.selectedIndex = choice;
      menu.dispatchEvent(new Event("change"));
      charts.push(...within(menu.closest("section") ?? document));
    }
  }
  return charts;
})()"""

Measured = dict[str, Any]


def overlap(first: Measured, second: Measured) -> bool:
    across = min(first["right"], second["right"]) - max(first["left"], second["left"])
    down = min(first["bottom"], second["bottom"]) - max(first["top"], second["top"])
    return bool(min(across, down) > 1)


def faults_of(chart: Measured) -> list[str]:
    box, faults = chart["box"], []
    for line in chart["lines"]:
        if line["pixels"] < LEAST_TEXT_PIXELS:
            faults.append(f"{line['text']} has {line['pixels']:.1f} px")
        margins = [line[side] - box[side] for side in ("left", "top")]
        margins += [box[side] - line[side] for side in ("right", "bottom")]
        if min(margins) < 0 or "..." in line["text"]:
            faults.append(f"{line['text']} is cut")
    pairs = itertools.combinations(chart["lines"], 2)
    return faults + [f"{a['text']} overlaps {b['text']}" for a, b in pairs if overlap(a, b)]


class ChartsTest(PageCase):
    def sweep(self, *arguments: str | Path) -> Path:
        return self.make_page("sweep", *arguments, f"--store={self.folder}/store")

    def traces(self, *names: str) -> list[Path]:
        paths = [self.folder / f"{name}.txt" for name in names]
        for size, path in enumerate(paths, start=1):
            path.write_text(KERNEL.replace("grid 8", f"grid {100 * size}"))
        return paths

    def legible_charts(self, page: Path, may_scroll: bool = False) -> list[Measured]:
        """Checks every chart at each width, and returns them as a phone shows them."""
        for width, scheme in ((1280, "light"), (PHONE, "dark")):
            self.browser.open(page, width, scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.screenshot(Path(folder) / f"{self._testMethodName}-{width}.png")
            charts: list[Measured] = self.browser.evaluate(MEASURE)
            self.assertGreater(len(charts), 0)
            for chart in charts:
                with self.subTest(width=width, chart=chart["title"]):
                    self.assertEqual(faults_of(chart), [])
                    self.assertLessEqual(chart["pageWidth"], width)
                    self.assertTrue(may_scroll or not chart["scrolls"])
        return charts

    def assert_each_has(self, charts: list[Measured], names: list[str]) -> None:
        for chart in charts:
            self.assertEqual(set(names) - set(chart["texts"]), set(), chart["title"])

    def assert_no_keys(self, texts: list[str]) -> None:
        self.assertEqual([text for text in texts if KEY.search(text)], [])

    def test_an_ordinary_sweep_fits_a_phone_and_is_in_words(self) -> None:
        page = self.sweep(
            *self.traces("copy", "triad", "stencil"),
            "--vary=l2.size=10MiB..50MiB:10MiB,73728KiB,100MiB",
            "--vary=dram.channels=2,80",
            "--set=sm.count=16",
            "--plot=dram.read.bytes",
        )
        charts = self.legible_charts(page)
        self.assert_no_keys([text for chart in charts for text in chart["texts"]])
        self.assert_no_keys(
            self.browser.evaluate("[...document.querySelectorAll('option')].map((o) => o.text)")
        )
        (read,) = (
            each for each in charts[4:] if each["title"] == "Bytes read from DRAM by DRAM channels"
        )
        self.assert_each_has([read], ["DRAM channels", "Bytes read from DRAM (KiB)", "2", "80"])
        self.assertEqual(read["keys"], ["dram.read.bytes", "dram.channels"])
        self.assert_each_has(charts[:1], ["Speed-up by L2 size", "10", "72", "100"])
        self.assertIn("L2 size (MiB)", "".join(charts[0]["texts"]))
        self.assertIn("Held at DRAM channels = 80.", "".join(charts[0]["texts"]))

    def test_every_metric_is_plotted_in_words(self) -> None:
        listed = Path("docs/metrics.md").read_text().partition("### Of an instruction")[0]
        metrics = re.findall(r"^\| `([^`]+)`", listed, re.M)
        # A browser complains of a page that changes its address 200 times in a few seconds.
        batches = [metrics[start : start + 100] for start in range(0, len(metrics), 100)]
        axes = ("dram.channels=2,80", "l2.replacement=lru,fifo")
        for axis, batch in itertools.product(axes, batches):
            plots = [f"--plot={metric}" for metric in batch]
            page = self.sweep(TRACES / "transpose_tiled.gtrace", f"--vary={axis}", *plots)
            charts = self.legible_charts(page)
            self.assertLessEqual(set(batch), {key for each in charts for key in each["keys"]})
            texts = [text for chart in charts for text in chart["texts"]]
            self.assert_no_keys([text for text in texts if text != "transpose_tiled"])

    def test_long_names_are_whole(self) -> None:
        variants = [f"--variant={name}:sm.count={n + 1}" for n, name in enumerate(LONG_VARIANTS)]
        page = self.sweep(*self.traces(*LONG_TRACES), *variants, "--plot=cycles")
        self.assert_each_has(self.legible_charts(page), [*LONG_TRACES, *LONG_VARIANTS, "baseline"])

    def test_long_variants_against_a_key_are_whole(self) -> None:
        variants = [f"--variant={name}:sm.count={n + 1}" for n, name in enumerate(LONG_VARIANTS)]
        page = self.sweep(*self.traces(LONG_TRACES[0]), *variants, "--vary=sm.clock=1GHz,2GHz")
        for chart in self.legible_charts(page):
            if "variant" in chart["title"]:
                for name in LONG_VARIANTS:
                    self.assertIn(name, "".join(chart["texts"]), chart["title"])

    def test_many_traces_are_all_named(self) -> None:
        names = [f"kernel{number}" for number in range(12)]
        page = self.sweep(*self.traces(*names), "--vary=sm.count=4,16,64")
        self.assert_each_has(self.legible_charts(page), names)

    def test_close_values_are_all_named(self) -> None:
        values = ["8", "16", "31", "32", "33", "64", "128"]
        page = self.sweep(*self.traces("a", "b"), "--vary=shared.banks=" + ",".join(values))
        self.assert_each_has(self.legible_charts(page), values)

    def test_many_values_widen_a_chart_rather_than_shrink_its_text(self) -> None:
        page = self.sweep(*self.traces("a"), "--vary=sm.count=101..130")
        speedup, bars, *others = self.legible_charts(page, may_scroll=True)
        self.assert_each_has([speedup, *others], [str(count) for count in range(101, 131)])
        self.assertIn("8 of the 30 values of SM count are shown", "".join(bars["texts"]))

    def test_a_curve_of_very_many_values_has_a_scale(self) -> None:
        page = self.sweep(*self.traces("a"), "--vary=l1.latency=31..100")
        speedup, _, heat, *_ = self.legible_charts(page, may_scroll=True)
        self.assertFalse(speedup["scrolls"])
        self.assert_each_has([speedup], ["31", "100"])
        self.assert_each_has([heat], [str(cycles) for cycles in range(31, 101)])

    def test_a_bottleneck_has_one_paint_in_every_sweep(self) -> None:
        paints: dict[str, set[str]] = {}
        traces = [TRACES / f"{name}.gtrace" for name in ("transpose_tiled", "latency_l1")]
        for order in (traces, traces[::-1]):
            self.browser.open(self.sweep(*order, "--vary=shared.banks=32,33"))
            for tooltip, fill in self.browser.evaluate(
                "[...document.querySelectorAll('#bottleneck rect:has(title)')]"
                ".map((cell) => [cell.textContent, getComputedStyle(cell).fill])"
            ):
                paints.setdefault(tooltip.split(": ")[1].split(", from")[0], set()).add(fill)
        self.assertGreater(len(paints), 1)
        self.assertEqual([len(fills) for fills in paints.values()], [1] * len(paints))
        self.assertEqual(len(set().union(*paints.values())), len(paints))

    def test_the_charts_of_a_run(self) -> None:
        trace = self.folder / "mixed.txt"
        opcodes = ["DFMA", "FFMA", "HFMA2", "DMMA.884", "HMMA.16816.F32", "HMMA.16816.F32.BF16"]
        trace.write_text(KERNEL + "\n".join(opcodes))
        for path in (trace, TRACES / "matmul_tiled.gtrace"):
            charts = self.legible_charts(self.make_page("run", path, "--advice=off"))
            self.assertLessEqual(
                {"Arithmetic intensity (flop/B)", "Bandwidth (GB/s)", "Occupancy (%)"},
                {text for chart in charts for text in chart["texts"]},
            )

    def test_the_charts_of_a_validation(self) -> None:
        page = self.folder / "page.html"
        traces = [TRACES / f"{name}.gtrace" for name in ("transpose_tiled", "triad", "latency_l1")]
        # Whether the model is within tolerance is for other tests to say.
        command: list[str | Path] = [BUILD / "gpusim", "validate", *traces, "--html", page]
        subprocess.run(command, check=False, stdout=subprocess.DEVNULL)
        charts = self.legible_charts(page)
        self.assert_no_keys([text for chart in charts for text in chart["texts"]])
        (read,) = (each for each in charts if each["title"] == "Bytes read from DRAM")
        self.assert_each_has([read], ["Measured (bytes)", "Simulated (bytes)"])
