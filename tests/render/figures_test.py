"""The report's figures are those that the same run prints on the terminal."""

import re

from page_case import TRACES, PageCase, at_each_width

KERNELS = ("transpose_tiled", "matmul_mma", "histogram_shared", "wgmma_multicast", "texture_2d")
BYTES = r"~?[\d.,]+ [KMG]?i?B"
LEVEL = rf"^(L1|TMA|L2|DRAM) +({BYTES}) +({BYTES}) +(\S+ GB/s) *(.*)$"
INSTRUCTION = r"^ *(\S+)%  (0x\w{4})  .* [\d,]+(?: +([\d.]+ \([\d.]+\)))?(?: +(none|\S+-way))?$"


class FiguresTest(PageCase):
    def open_kernel(self, name: str, width: int) -> str:
        """Returns the terminal's screen."""
        page = self.make_page("run", TRACES / f"{name}.gtrace", "--advice=off")
        self.browser.open(page, width)
        return self.screen_of(page)

    def lines_of(self, part: str) -> list[str]:
        return self.browser.texts(f"[data-part={part}] > * > div")

    def check_levels(self, screen: str) -> None:
        levels = re.findall(LEVEL, screen, re.MULTILINE)
        self.assertGreaterEqual(len(levels), 3)
        for level, read, written, bandwidth, remark in levels:
            flows = [f"{read} read", f"{written} written"]
            flows = [flow for flow in flows if not flow.lstrip("~").startswith("0 B")]
            lines = self.lines_of(level)
            self.assertEqual(
                [each for each in lines if re.search("B (read|written)$", each)], flows
            )
            for line in filter(None, [bandwidth if flows else "", remark]):
                self.assertIn(line, lines)

    def check_instructions(self, screen: str) -> None:
        costliest = re.findall(INSTRUCTION, screen, re.MULTILINE)
        self.assertEqual(len(costliest), 6)
        rows = {row["PC"]: row for row in self.browser.rows("Instructions")}
        for percent, pc, sectors, conflict in costliest:
            self.assertEqual(
                [rows[pc]["Sectors (best)"], rows[pc]["Conflict"]], [sectors, conflict]
            )
            if percent.isdigit():
                self.assertAlmostEqual(float(rows[pc]["Time"][:-1]), int(percent), delta=0.55)

    @at_each_width
    def test_levels_and_instructions_are_the_terminals(self, width: int) -> None:
        for name in KERNELS:
            with self.subTest(kernel=name):
                screen = self.open_kernel(name, width)
                self.check_levels(screen)
                self.check_instructions(screen)
                time = self.browser.text(".facts dd").replace("µ", "u")
                self.assertRegex(screen, rf"\nTime +{time}:")
                self.assertLessEqual(
                    self.browser.evaluate("document.documentElement.scrollWidth"), width
                )

    @at_each_width
    def test_estimates_are_marked_alike(self, width: int) -> None:
        trace = self.write(
            "long.txt", "kernel work grid 60000 block 256\nload 0x10000000\ncompute 8\n"
        )
        page = self.make_page("run", trace, "--sample", "--advice=off")
        self.browser.open(page, width)
        self.assertIn("~", self.browser.text("[data-part=L2]"))
        self.check_levels(self.screen_of(page))

    @at_each_width
    def test_merged_loads_are_told_apart_from_the_reads_of_the_l2(self, width: int) -> None:
        self.open_kernel("matmul_mma", width)
        [l2_read, l1_read] = [self.lines_of(level)[0] for level in ("L2", "L1")]
        self.assertNotEqual(l2_read, l1_read)
        # Its loads bypass the L1, so the SMs receive all that they ask for.
        received = f"the SMs receive {l1_read.removesuffix(' read')}: "
        self.assertRegex("\n".join(self.lines_of("L2")), received + ".*merge")

    @at_each_width
    def test_conflicts_of_atomics_have_one_figure(self, width: int) -> None:
        screen = self.open_kernel("histogram_shared", width)
        [percent] = re.findall(r"Wasted +([1-9]\d)% of shared wavefronts", screen)
        self.assertIn(f"{percent}% lost to conflicts", self.lines_of("Shared"))
        on_the_page = r"(\d+)% (?:lost to conflicts|of shared wavefronts)"
        shown = " ".join(self.browser.texts("p, .part div"))
        self.assertEqual(set(re.findall(on_the_page, shown)), {percent})
        self.assertIn("ATOMS", self.browser.text("#instruction pre"))
        self.assertIn("atomicAdd(&own_bins", self.browser.text("#instruction pre"))
        self.assertIn("Shared atomic increment", self.browser.text("#instruction"))

    @at_each_width
    def test_a_copy_wastes_wavefronts_at_its_destination_and_no_sectors(self, width: int) -> None:
        screen = " ".join(self.open_kernel("matmul_mma", width).split())
        copies = [row for row in self.browser.rows("Instructions") if row["Wasted"]]
        self.assertIn("LDGSTS", copies[0]["Instruction"])
        self.assertEqual({row["Wasted"].split()[1] for row in copies}, {"wavefronts"})
        cause = "takes 8 wavefronts a request at its destination, where 4 would do"
        self.assertIn(cause, screen)
        self.assertIn(cause, self.browser.text("#instruction"))
        self.assertIn("2-way", self.browser.text("#instruction h3"))
