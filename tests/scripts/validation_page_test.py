"""Tests scripts/validate_suite.py on two small traces. The argument is the gpusim to use."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from validation import headlines, page, plots, runs
from validation.runs import Comparison, Kernel, ValidationError

GPUSIM = sys.argv.pop(1)
SHIPPED = Path("traces/h100")


def kernel(group: str, error: float, judged: bool = True, hopper: bool = False) -> Kernel:
    return Kernel(group, {"cycles": Comparison(1000 + 10 * error, 1000, error, judged)}, hopper)


class FiguresTest(unittest.TestCase):
    def test_errors_are_absolute_by_group_and_of_judged_rows(self) -> None:
        errors = headlines.summarise(
            {
                "a": kernel("held-out", -12),
                "b": kernel("held-out", 4),
                "c": kernel("held-out", 90, judged=False),
                "d": kernel("tuning", 1),
            }
        )
        self.assertEqual(errors["held-out"], {"kernels": 3, "cycles.mean": 8, "cycles.worst": 12})
        table = page.headline_tables(errors)
        self.assertIn("| Cycles, mean | 8.0% | 1.0% | 7% | **missed** |", table)
        self.assertIn("| Cycles, worst | 12.0% | 1.0% | 20% | met |", table)

    def test_hopper_kernels_are_summed_up_apart_against_their_own_goals(self) -> None:
        kernels = {"a": kernel("held-out", 6.5), "b": kernel("held-out", -6.5, hopper=True)}
        errors = headlines.summarise(kernels | {"c": kernel("tuning", 40, hopper=True)})
        self.assertEqual(errors["tuning"], {"kernels": 0})
        self.assertEqual(errors["hopper tuning"]["cycles.worst"], 40)
        others, hopper = page.headline_tables(errors).split("\n\n")
        self.assertIn("| Cycles, mean | 6.5% | - | 7% | met |", others)
        self.assertIn("| Cycles, mean | 6.5% | 40.0% | 6% | **missed** |", hopper)
        worse = headlines.summarise(kernels | {"c": kernel("tuning", 41, hopper=True)})
        faults = headlines.regressions(errors, worse)
        self.assertIn("Hopper: Tuning: cycles.mean was 40 and is now 41", faults)

    def test_a_figure_is_rounded_once_and_judged_unrounded(self) -> None:
        errors = headlines.summarise({"a": kernel("held-out", 7.004), "b": kernel("tuning", 4.449)})
        self.assertIn("| 7.0% | 4.4% | 7% | **missed** |", page.headline_tables(errors))
        self.assertEqual(headlines.regressions(headlines.as_stored(errors), errors), [])

    def test_speed_up_is_the_ratio_of_cycles(self) -> None:
        found = runs.speed_up(Comparison(300, 250, 20), Comparison(200, 200, 0))
        self.assertEqual((found.simulated, found.measured), (1.5, 1.25))
        self.assertAlmostEqual(found.error, 20)

    def test_dropping_a_kernel_does_not_pass_the_check(self) -> None:
        kernels = {"a": kernel("tuning", 1), "b": kernel("tuning", 9)}
        stored = headlines.summarise(kernels)
        del kernels["b"]
        faults = headlines.regressions(stored, headlines.summarise(kernels))
        self.assertEqual(faults, ["Tuning: kernels was 2 and is now 1"])

    def test_a_slow_simulation_is_plotted_above_the_diagonal(self) -> None:
        plotter = plots.find_plotter(Path(GPUSIM))
        drawing = plots.draw(plotter, plots.PLOTS[0], {"a": kernel("tuning", 900)})
        (point,) = ElementTree.fromstring(drawing).findall("{*}path[{*}title]")
        # 10,000 against 1,000, on axes from 500 to 20,000 in the box (36, 63.5) to (370, 383.5).
        self.assertRegex(point.attrib["d"], r"^M98\.8 123\.6m")

    def test_a_page_without_its_markers_is_refused(self) -> None:
        with self.assertRaisesRegex(ValidationError, "README.md: the page must have the line"):
            page.read(Path("README.md"), page.PARTS)


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for path in [*SHIPPED.glob("latency_l1.*"), *SHIPPED.glob("fill.*")]:
            shutil.copy(path, self.folder)
        (self.folder / "suite.toml").write_text('held_out = ["fill"]\n')

    def script(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", "scripts/validate_suite.py", "--gpusim", GPUSIM]
        command += ["--traces", str(self.folder), "--docs", str(self.folder), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_writing_keeps_the_prose_and_checking_sees_growth(self) -> None:
        path = self.folder / "validation.md"
        prose = "## Known misses\n\nSome prose.\n"
        path.write_text(Path("docs/validation.md").read_text().replace("## Known misses\n", prose))
        self.assertEqual(self.script().returncode, 0)
        text = path.read_text()
        self.assertIn(prose, text)
        self.assertEqual(
            re.findall(r"^### (Held out|Tuning)\n\n.*\n.*\n\| `(\w+)`.*\n\n", text, re.MULTILINE),
            [("Held out", "fill"), ("Tuning", "latency_l1")],
        )
        # These kernels use no shared memory, so the rows for it, which come last, are empty.
        self.assertNotIn("| - | - |", text.partition("Shared load")[0].partition("Accel-Sim")[2])
        for image in re.findall(r"\]\((validation/.*\.svg)\)", text):
            ElementTree.parse(self.folder / image)
        self.assertEqual(self.script("--check").returncode, 0)

        stored = self.folder / "validation" / "errors.json"
        errors = json.loads(stored.read_text())
        errors["held-out"]["cycles.mean"] -= 0.01
        stored.write_text(json.dumps(errors))
        outcome = self.script("--check")
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("Held out: cycles.mean was", outcome.stderr)

    def test_the_manifest_says_which_kernels_are_hoppers(self) -> None:
        (self.folder / "suite.toml").write_text('hopper = ["latency_l1"]\n')
        self.assertEqual(self.script("latency_l1").returncode, 0)
        text = (self.folder / "validation.md").read_text()
        self.assertRegex(text, r"### Hopper: Tuning\n\n.*L2 reads.*\n.*\n\| `latency_l1`")
        self.assertNotIn("### Tuning", text)

    def test_a_speed_up_needs_the_same_kernel_on_both_cards(self) -> None:
        trace = self.folder / "fill.gtrace"
        self.assertTrue(runs.ran_on_both(trace))
        shutil.copy(self.folder / "latency_l1.h200.csv", self.folder / "fill.h200.csv")
        self.assertFalse(runs.ran_on_both(trace))

    def test_bad_input_is_refused(self) -> None:
        (self.folder / "fill.h100.csv").unlink()
        for arguments, message in (
            (["fil"], "did you mean 'fill'"),
            (["--check"], "`make validation` writes them"),
            ([], "fill"),
        ):
            outcome = self.script(*arguments)
            self.assertEqual(outcome.returncode, 2)
            self.assertIn(message, outcome.stderr)


if __name__ == "__main__":
    unittest.main()
