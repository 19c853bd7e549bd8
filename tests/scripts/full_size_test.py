"""Tests scripts/validate_full_size.py. The argument is the gpusim to use."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path
from unittest import mock

import validate_full_size
from validation import full_size_page, headlines, runs, source_traces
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

    def test_no_host_is_large_enough_for_32_gib(self) -> None:
        self.assertFalse(SourceCase("gather_32_gib", "table").fits_in(1024 * GIB))

    def test_the_launch_overhead_hides_error(self) -> None:
        self.assertAlmostEqual(runs.less(Comparison(5500, 5000, 10), 4000).error, 50)
        self.assertFalse(runs.less(Comparison(4400, 4000, 10), 4000).judged)

    def test_the_page_sums_families_up_and_names_what_is_left_out(self) -> None:
        kernels = {"a": kernel("held-out", -9), "b": kernel("tuning", 3), "c": kernel("tuning", 1)}
        cases = [*(SourceCase(name, "table") for name in "abd"), SourceCase("c", "scan")]
        page = full_size_page.fill(Path("docs/full-size.md").read_text(), kernels, cases)
        self.assertIn("| Cycles, mean | 9.0% | 2.0% | 4% | **missed** |", page)
        self.assertIn("| `table` | 2 | 6.0% | 9.0% |", page)
        self.assertIn("too large to trace with no GPU: `d`.", page)

    def test_only_large_gathers_and_scatters_are_in_their_headline(self) -> None:
        errors = {"gather_256_mib": 2, "scatter_4_gib": -7, "gather_32_mib": 50, "sweep_1_gib": 60}
        kernels = {name: kernel("held-out", error) for name, error in errors.items()}
        full_size_page.mark_large_tables(kernels, [SourceCase(name, "table") for name in errors])
        table = full_size_page.headline_table(kernels)
        self.assertIn("256 MiB or more, worst | 7.0% | - | 5% | **missed** |", table)

    def test_an_unknown_name_is_refused(self) -> None:
        done = script("gather")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no case or family is named 'gather'", done.stderr)


class InFolderTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_a_bad_page_is_refused_before_any_trace_is_made(self) -> None:
        (self.folder / "full-size.md").write_text("# Full-size kernels\n")
        done = script("--docs", str(self.folder))
        self.assertEqual(done.returncode, 2)
        self.assertIn("the page must have the line", done.stderr)
        self.assertNotIn("tracing", done.stderr)

    def test_a_trace_that_is_there_is_used_though_no_host_could_make_it(self) -> None:
        cases = [SourceCase(f"{name}_1000000_gib", "table") for name in ("gather", "scatter")]
        trace = self.folder / "gather_1000000_gib.gtrace"
        trace.touch()
        self.assertEqual(source_traces.make_traces(Path(GPUSIM), cases, self.folder), [trace])

    def test_a_round_trip_is_kept_until_its_trace_changes(self) -> None:
        trace = Path(shutil.copy("traces/h100/fill.gtrace", self.folder))
        shutil.copy("traces/h100/fill.h100.csv", self.folder)
        kept = self.folder / "kept"
        kept.mkdir()
        restored = runs.round_trip(Path(GPUSIM), trace, kept)
        self.assertCountEqual(kept.iterdir(), [restored, kept / "fill.h100.csv"])
        content = restored.read_bytes()
        restored.write_bytes(b"kept")
        self.assertEqual(runs.round_trip(Path(GPUSIM), trace, kept).read_bytes(), b"kept")
        os.utime(restored, (0, 0))
        self.assertEqual(runs.round_trip(Path(GPUSIM), trace, kept).read_bytes(), content)

    def test_the_check_is_skipped_without_cudas_tools(self) -> None:
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            done = script("--check")
        self.assertEqual(done.returncode, 0)
        self.assertIn("Skipped the full-size cases, which need nvdisasm, and nvcc", done.stdout)

    @unittest.skipIf(source_traces.missing_tools(source_traces.RESULTS), "needs CUDA's tools")
    def test_the_check_sees_growth_in_the_measured_launch(self) -> None:
        self.enterContext(mock.patch.object(validate_full_size, "CHECKED", ["scatter_32_mib"]))
        done = script("--traces", str(self.folder), "scatter_32_mib")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"Accel-Sim's format.*\n.*\n\| `scatter_32_mib` \|")
        kernels = runs.validate(Path(GPUSIM), [self.folder / "scatter_32_mib.gtrace"])
        self.assertEqual(list(kernels), ["scatter_32_mib"])
        sectors = kernels["scatter_32_mib"].metrics["global.store.sectors"]
        self.assertEqual(sectors.simulated, sectors.measured)

        runs.add_active_cycles(Path(GPUSIM), kernels)
        errors = validate_full_size.checked_errors(kernels)
        stored = self.folder / validate_full_size.ERRORS
        stored.parent.mkdir()
        for status in (0, 1):
            headlines.write_errors(stored, errors)
            found = validate_full_size.check(Path(GPUSIM), self.folder, self.folder)
            self.assertEqual(found, status)
            errors["tuning"]["cycles.mean"] -= 0.01


if __name__ == "__main__":
    unittest.main(buffer=True)
