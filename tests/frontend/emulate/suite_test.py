#!/usr/bin/env python3
"""Runs the validation suite with no GPU, and compares it with what the H100 did.

Each case runs as a whole program under `gpusim trace`, checks its own output, and must not be
warned of a mistake. What else is asked depends on the route, which is a compiler and the code that
is executed:

nvcc-sass   It is the code that the H100 ran, given the nvcc that suite.toml names. Instructions,
            sectors and wavefronts must equal the H100's counters, and the mean error in cycles
            must be within a point of the captured traces'. With other tools the test is skipped.
the others  Sectors and wavefronts must equal the captured trace's, and the mean error in cycles
            must be within the limit.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

sys.path.append(str(Path(__file__).resolve().parents[3] / "scripts"))
from validation.source_traces import SUITE, missing_tools, trace_command

ROOT = Path(__file__).resolve().parents[3]
TRACES = ROOT / "traces/h100"
WAVEFRONTS = "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op"
COUNTERS = {
    "instructions": "smsp__inst_executed.sum",
    "global.load.sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global.store.sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "local.load.sectors": "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
    "local.store.sectors": "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
    "shared.load.wavefronts": f"{WAVEFRONTS}_ld.sum + {WAVEFRONTS}_ldsm.sum",
    "shared.store.wavefronts": f"{WAVEFRONTS}_st.sum + {WAVEFRONTS}_stsm.sum",
}
CYCLES = "gpc__cycles_elapsed.max"
MOST_MEAN_ERROR = 0.20
MOST_CYCLE_GAP = 0.015
SKIPPED = 77
MISTAKE = re.compile(r"thread \(.*\) of block")

EXACT = "nvcc-sass"
CAPTURED = "captured"
# The cases whose counts may differ; docs/no-gpu.md says why.
DIFFERING = {
    EXACT: {"compact"},
    "nvcc-ptx": {"compact", "spmv_scalar"},
    "clang-sass": {"compact", "edit_distance", "nbody", "spmv_scalar", "spmv_vector"},
    "clang-ptx": {"compact", "edit_distance", "nbody", "spmv_scalar", "spmv_vector"},
}

Metrics = dict[str, float]


@dataclass
class Result:
    name: str
    metrics: dict[str, Metrics]  # By route, and for the captured trace.

    def has_time(self, origin: str) -> bool:
        """The PTX of a kernel that spills makes an incomplete trace, which has no cycles."""
        return "cycles" in self.metrics[origin]

    def cycle_error(self, origin: str) -> float:
        return self.metrics[origin]["cycles"] / measured(self.name, CYCLES) - 1

    def expected_counts(self, route: str) -> Metrics:
        if route == EXACT:
            return {count: measured(self.name, counters) for count, counters in COUNTERS.items()}
        counts = [count for count in COUNTERS if count.startswith(("global", "shared"))]
        return {count: self.metrics[CAPTURED][count] for count in counts}

    def differences(self, route: str) -> list[str]:
        ours = self.metrics[route]
        return [
            f"{count} {ours[count]:,} for {expected:,.0f}"
            for count, expected in self.expected_counts(route).items()
            if ours[count] != expected
        ]


def run(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def measured(name: str, counters: str) -> float:
    with (TRACES / f"{name}.h100.csv").open() as file:
        row = list(csv.DictReader(file))[-1]
    return sum(float(row[counter].replace(",", "")) for counter in counters.split(" + "))


class Runner:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.gpusim: Path = options.gpusim.resolve()
        self.routes: list[str] = options.routes
        self.folder = folder

    def environment(self, route: str) -> dict[str, str]:
        """For clang's PTX, hides any toolkit, so that not even its ptxas is used."""
        if route != "clang-ptx":
            return dict(os.environ)
        folders = os.environ["PATH"].split(":")
        path = ":".join(each for each in folders if not (Path(each) / "ptxas").exists())
        return {**os.environ, "PATH": path, "CUDA_HOME": str(self.folder), "HOME": str(self.folder)}

    def run_family(
        self, family: str, route: str, trace: Path, *arguments: str
    ) -> subprocess.CompletedProcess[str]:
        command = [str(self.gpusim), *trace_command(family, *route.split("-"))]
        command += ["--threads", "1", "-o", str(trace), "--", *arguments]
        environment = self.environment(route)
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def trace(self, family: str, name: str, route: str) -> Path:
        trace = self.folder / f"{name}.{route}.gtrace"
        done = self.run_family(family, route, trace, name)
        if done.returncode != 0 or MISTAKE.search(done.stderr):
            sys.exit(f"with {route}, {name} failed:\n{done.stderr}")
        return trace

    def simulate(self, trace: Path) -> Metrics:
        """With empty caches, as the profiler left them."""
        options = ["--caches", "cold", "--threads", "1", "--json", "-"]
        report = json.loads(run([self.gpusim, "run", trace, *options]))
        metrics = report["kernels"][0]["metrics"]
        return {key: value for key, value in metrics.items() if value is not None}

    def check(self, family: str, name: str) -> Result:
        metrics = {each: self.simulate(self.trace(family, name, each)) for each in self.routes}
        return Result(name, {**metrics, CAPTURED: self.simulate(TRACES / f"{name}.gtrace")})

    def check_family(self, family: str, chosen: set[str]) -> list[Result]:
        listed = self.run_family(family, self.routes[0], self.folder / f"{family}.gtrace")
        names = listed.stdout.split()
        if not names:
            sys.exit(f"{family} lists no case:\n{listed.stderr}")
        return [self.check(family, name) for name in names if name in chosen]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help="files of kernels/suite/cases (default: all)")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build/gpusim")
    parser.add_argument("--route", dest="routes", action="append", choices=DIFFERING, required=True)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the traces")
    parser.add_argument("--held-out", action="store_true", help="also run the held-out cases")
    return parser.parse_args()


def mean_error(results: list[Result], origin: str) -> float:
    return mean(abs(result.cycle_error(origin)) for result in results if result.has_time(origin))


def judge(route: str, results: list[Result]) -> list[str]:
    """Prints the counts that differ, and returns what failed."""
    differing = [result for result in results if result.differences(route)]
    equal = len(results) - len(differing)
    print(f"{route}: {len(results)} outputs are right, and {equal} have equal counts")
    failures = []
    for result in differing:
        print(f"  {result.name}: {'; '.join(result.differences(route))}")
        if result.name not in DIFFERING[route]:
            failures.append(f"with {route}, the counts of {result.name} differ")
    limit = mean_error(results, CAPTURED) + MOST_CYCLE_GAP if route == EXACT else MOST_MEAN_ERROR
    if mean_error(results, route) > limit:
        failures.append(f"with {route}, the mean error is over {limit:.1%}")
    return failures


def report(group: str, results: list[Result], routes: list[str]) -> list[str]:
    """Prints the errors in cycles, and returns what failed."""
    origins = [*routes, CAPTURED]
    print(f"\n{group:<22}" + "".join(f"{each:>12}" for each in origins))
    for result in results:
        errors = "".join(
            f"{result.cycle_error(each):>+12.1%}" if result.has_time(each) else f"{'unknown':>12}"
            for each in origins
        )
        print(f"{result.name:<22}{errors}")
    means = [mean_error(results, each) for each in origins]
    print(f"{'mean':<22}" + "".join(f"{each:>12.1%}" for each in means))
    return [failure for route in routes for failure in judge(route, results)]


def main() -> int:
    options = parse_options()
    manifest = tomllib.loads((TRACES / "suite.toml").read_text())
    if EXACT in options.routes and (missing := missing_tools(TRACES)):
        print(f"skipped: {EXACT} needs {missing}")
        return SKIPPED
    groups = ["tuning", "held_out"] if options.held_out else ["tuning"]
    chosen = {name for group in groups for name in manifest[group]}
    families = options.families or sorted(path.stem for path in SUITE.glob("cases/*.cu"))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        runner = Runner(options, options.keep or Path(scratch))
        batches = pool.map(lambda family: runner.check_family(family, chosen), families)
        results = [result for batch in batches for result in batch]

    failures = []
    for group in groups:
        members = [result for result in results if result.name in manifest[group]]
        failures += report(group, members, options.routes) if members else []
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
