#!/usr/bin/env python3
"""Checks simulated copies and pipelines against CUDA event timings on the GPU that is present.

It calibrates a config, times the cases of kernels/copies/check.cu, captures and simulates the same,
and prints both. FOLDER keeps all that was measured, so that --no-gpu can compare again.
The exit status is 1 if a case is out of tolerance.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
PROBES = ROOT / "kernels/probes"
SOURCES = [
    ROOT / "kernels/copies/check.cu",
    PROBES / "support/gpu.cu",
    PROBES / "support/report.cu",
]
TOLERANCES = {"copy": 0.10, "pipeline": 0.15}
ROWS, CONFIG, TIMES, TRACE = "probes.csv", "gpu.toml", "times.csv", "cases.gtrace"


@dataclass
class Comparison:
    case: str
    tolerance: float
    simulated: float
    measured: float

    @property
    def error(self) -> float:
        return self.simulated / self.measured - 1

    @property
    def passes(self) -> bool:
        return abs(self.error) <= self.tolerance


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(gpusim: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    output_of(gpusim, "calibrate", "-o", folder / CONFIG, "--keep-rows", folder / ROWS)
    nvcc = shutil.which("nvcc") or Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin/nvcc")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "check-copies")
        output_of(nvcc, "-O3", "-std=c++17", "-arch=native", "-I", PROBES, "-o", program, *SOURCES)
        write_whole(folder / TIMES, output_of(program))
        output_of(gpusim, "capture", "-o", folder / TRACE, "--", program, "--once")


def time_of(case: dict[str, str], steps: list[Any]) -> float:
    """A trace that is not what was timed must not pass by chance."""
    moved = sum(step["bytes"] for step in steps)
    if len(steps) != int(case["steps"]) or moved != int(case["bytes"]):
        raise ValueError(f"the trace does not have the steps of '{case['case']}'")
    if any(step["pageable"] for step in steps):
        raise ValueError(f"the trace has a pageable copy in '{case['case']}'")
    end: float = max(step["start_us"] + step["time_us"] for step in steps)
    start: float = min(step["start_us"] for step in steps)
    return end - start


def compare(gpusim: Path, folder: Path, config: str | Path) -> list[Comparison]:
    result = output_of(gpusim, "run", folder / TRACE, "--config", config, "--json", "-")
    with (folder / TIMES).open(newline="") as file:
        cases = list(csv.DictReader(file))
    if not cases:
        raise ValueError(f"{folder / TIMES} has no case")
    # Whatever CUDA itself does at the start comes before the cases.
    steps = json.loads(result)["program"]["steps"][-sum(int(case["steps"]) for case in cases) :]
    comparisons = []
    for case in cases:
        count = int(case["steps"])
        simulated, steps = time_of(case, steps[:count]), steps[count:]
        measured = float(case["microseconds"])
        comparisons.append(Comparison(case["case"], TOLERANCES[case["group"]], simulated, measured))
    return comparisons


def print_table(comparisons: list[Comparison]) -> None:
    print(f"{'Case':<42}{'Simulated us':>14}{'Measured us':>14}{'Error':>9}{'Allowed':>9}")
    for each in comparisons:
        print(
            f"{each.case:<42}{each.simulated:>14,.2f}{each.measured:>14,.2f}"
            f"{each.error:>+9.1%}{each.tolerance:>9.0%}{'' if each.passes else '  FAILS'}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build/gpusim", help="the program")
    parser.add_argument("--config", help="simulate on this config instead of the calibrated one")
    parser.add_argument("--no-gpu", action="store_true", help="use what FOLDER already holds")
    arguments = parser.parse_args()
    gpusim, folder = arguments.gpusim.resolve(), arguments.folder
    try:
        if not arguments.no_gpu:
            measure(gpusim, folder)
        comparisons = compare(gpusim, folder, arguments.config or folder / CONFIG)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"check_copies.py: {error}", file=sys.stderr)
        return 2
    print_table(comparisons)
    return 0 if all(each.passes for each in comparisons) else 1


if __name__ == "__main__":
    sys.exit(main())
