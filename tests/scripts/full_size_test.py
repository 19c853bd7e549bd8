"""Tests scripts/validate_full_size.py. The argument is the gpusim to use."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

from validation import full_size_page, runs, source_traces
from validation.runs import Comparison, Kernel
from validation.source_traces import GIB, SourceCase

GPUSIM = sys.argv.pop(1)


def kernel(group: str, error: float) -> Kernel:
    return Kernel(group, {"cycles": Comparison(1000 + 10 * error, 1000, error)})


def script(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", "scripts/validate_full_size.py", "--gpusim", GPUSIM]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


class FullSizeTest(unittest.TestCase):
    def test_every_case_has_one_family_and_both_cards_counters(self) -> None:
        manifest = tomllib.loads((source_traces.RESULTS / "suite.toml").read_text())
        names = [case.name for case in source_traces.recorded_cases()]
        self.assertCountEqual(names, manifest["held_out"] + manifest["tuning"])
        expected = [f"{name}.{card}.csv" for name in names for card in ("h100", "h200")]
        self.assertCountEqual((path.name for path in source_traces.RESULTS.glob("*.csv")), expected)

    def test_a_case_must_be_smaller_than_the_host(self) -> None:
        self.assertTrue(SourceCase("gather_16_gib", "table").fits_in(24 * GIB))
        self.assertFalse(SourceCase("gather_32_gib", "table").fits_in(24 * GIB))
        self.assertTrue(SourceCase("gather_256_mib", "table").fits_in(24 * GIB))

    def test_the_launch_overhead_hides_error(self) -> None:
        self.assertAlmostEqual(runs.less(Comparison(5500, 5000, 10), 4000).error, 50)

    def test_the_page_sums_families_up_and_names_what_is_left_out(self) -> None:
        kernels = {"a": kernel("held-out", -9), "b": kernel("tuning", 3), "c": kernel("tuning", 1)}
        cases = [*(SourceCase(name, "table") for name in "abd"), SourceCase("c", "scan")]
        page = full_size_page.fill(Path("docs/full-size.md").read_text(), kernels, cases)
        self.assertIn("| Cycles, mean | 9.0% | 2.0% | 4% | **missed** |", page)
        self.assertIn("| `table` | 2 | 6.0% | 9.0% |", page)
        self.assertIn("for want of host memory: `d`.", page)

    def test_an_unknown_name_is_refused(self) -> None:
        done = script("gather")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no full-size case or family is named 'gather'", done.stderr)

    @unittest.skipUnless(
        all(map(shutil.which, ("nvcc", "ptxas", "nvdisasm"))), "needs CUDA's tools"
    )
    def test_only_the_measured_launch_is_traced(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            done = script("--traces", folder, "gather_4_mib")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("| `gather_4_mib` |", done.stdout)
            kernels = runs.validate(Path(GPUSIM), [Path(folder) / "gather_4_mib.gtrace"])
        self.assertEqual(list(kernels), ["gather_4_mib"])
        sectors = kernels["gather_4_mib"].metrics["global.load.sectors"]
        self.assertEqual(sectors.simulated, sectors.measured)


if __name__ == "__main__":
    unittest.main()
