"""Tests scripts/validate_public.py, on shipped traces under other names. The argument is gpusim."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from validation import public_page
from validation.runs import Comparison, Kernel

GPUSIM = sys.argv.pop(1)
SHIPPED = Path("traces/h100")


def kernel(group: str, error: float) -> Kernel:
    return Kernel(group, {"cycles": Comparison(1000 + 10 * error, 1000, error)})


class FiguresTest(unittest.TestCase):
    def test_each_group_is_summed_up_by_suite_and_as_a_whole(self) -> None:
        kernels = {
            "rodinia_a_k": kernel("held-out", -12),
            "rodinia_b_k": kernel("held-out", 2),
            "samples_c_k": kernel("held-out", 1),
            "rodinia_d_k": kernel("tuning", 30),
        }
        held_out, tuning = public_page.headline_tables(kernels, []).split("\n\n")
        self.assertEqual(
            held_out.splitlines()[2:],
            [
                "| Rodinia | 2 | 7.0% | 12.0% | - | - | - | **missed** |",
                "| CUDA samples | 1 | 1.0% | 1.0% | - | - | - | met |",
                "| **All** | 3 | 5.0% | 12.0% | - | - | - | met |",
            ],
        )
        self.assertIn("| **All** | 1 | 30.0% | 30.0% |", tuning)


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = Path(shutil.copy("docs/public-programs.md", self.folder))
        self.add("fill", "rodinia_a_fill")
        self.add("latency_l1", "samples_b_chase")
        (self.folder / "suite.toml").write_text('held_out = ["rodinia_a_fill"]\n')

    def add(self, shipped: str, name: str) -> None:
        for ending in ("gtrace", "h100.csv"):
            shutil.copy(SHIPPED / f"{shipped}.{ending}", self.folder / f"{name}.{ending}")

    def script(self, *names: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", "scripts/validate_public.py", "--gpusim", GPUSIM]
        command += ["--docs", str(self.folder), str(self.folder), *names]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_the_page_gets_a_row_for_each_launch_and_keeps_its_prose(self) -> None:
        self.add("latency_l1", "samples_c_untimed")
        counters = self.folder / "samples_c_untimed.h100.csv"
        counters.write_text(counters.read_text().replace("gpc__cycles_elapsed", "other"))
        done = self.script()
        self.assertEqual(done.returncode, 0, done.stderr)
        text = self.page.read_text()
        self.assertIn("## Method", text)
        self.assertRegex(text, r"### Held out\n\n.*\n.*\n\| `rodinia_a_fill` .*\n\n")
        self.assertRegex(text, r"### Tuning\n\n.*\n.*\n\| `samples_b_chase` .*\n\n")
        self.assertIn("no measured cycles: `samples_c_untimed`.", text)

    def test_naming_a_program_prints_it_and_keeps_the_page(self) -> None:
        before = self.page.read_text()
        printed = self.script("samples_b").stdout
        self.assertIn("| `samples_b_chase` |", printed)
        self.assertNotIn("rodinia", printed)
        self.assertEqual(self.page.read_text(), before)

    def expect_refusal(self, message: str, *names: str) -> None:
        done = self.script(*names)
        self.assertEqual(done.returncode, 2)
        self.assertIn(message, done.stderr)
        self.assertNotIn("simulating", done.stderr)

    def test_bad_input_is_refused_before_any_simulation(self) -> None:
        self.expect_refusal("did you mean 'rodinia'", "rodina")
        self.page.write_text("# Public programs\n")
        self.expect_refusal("the page must have the line")
        self.add("fill", "parboil_a_fill")
        self.expect_refusal("must be named SUITE_PROGRAM_KERNEL.gtrace")


if __name__ == "__main__":
    unittest.main()
