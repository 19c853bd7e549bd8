#!/usr/bin/env python3
"""Runs the validation suite with no GPU, and compares it with what the H100 did.

Each case's own host code launches its kernel through `gpusim trace` and checks the output. The
trace's sectors and wavefronts must then equal the captured trace's, and the mean error in cycles
against the hardware's counters must be within the limit.
"""

import argparse
import csv
import json
import os
import platform
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[3]
SUITE = ROOT / "kernels/suite"
TRACES = ROOT / "traces/h100"
INCLUDES = [f"-I{SUITE}", f"-I{ROOT / 'include'}"]
COUNTS = [
    "global.load.sectors",
    "global.store.sectors",
    "shared.load.wavefronts",
    "shared.store.wavefronts",
]
MOST_MEAN_ERROR = 0.20

# The cases whose counts may differ from the capture's; docs/no-gpu.md says why.
REWRITTEN = {
    "nvcc": {"compact", "spmv_scalar"},
    "clang": {"compact", "edit_distance", "nbody", "spmv_scalar", "spmv_vector"},
}


CAPTURED = "captured"
Metrics = dict[str, float]


@dataclass
class Result:
    name: str
    metrics: dict[str, Metrics]  # By compiler, and for the captured trace.

    def cycle_error(self, origin: str) -> float:
        return self.metrics[origin]["cycles"] / measured_cycles(self.name) - 1

    def differences(self, compiler: str) -> list[str]:
        ours, captured = self.metrics[compiler], self.metrics[CAPTURED]
        return [
            f"{count} {ours[count]:,} for {captured[count]:,}"
            for count in COUNTS
            if ours[count] != captured[count]
        ]


def run(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def measured_cycles(name: str) -> float:
    with (TRACES / f"{name}.h100.csv").open() as file:
        return float(list(csv.DictReader(file))[-1]["gpc__cycles_elapsed.max"].replace(",", ""))


class Runner:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.gpusim: Path = options.gpusim.resolve()
        self.compilers: list[str] = options.compilers
        self.folder = folder
        (folder / "empty").touch()
        self.runtime = self.compile_host(Path(__file__).with_name("suite_runtime.cu"))

    def compile_host(self, source: Path) -> Path:
        output = self.folder / f"{source.stem}.o"
        host_only = ["-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib"]
        # With a device binary, even an empty one, clang registers the kernels' names.
        binary = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(self.folder / "empty")]
        stand_ins = ROOT / "src/frontend/emulate/headers"
        headers = ["-isystem", str(stand_ins), "-include", "cuda_runtime.h"]
        flags = [*host_only, *binary, *headers, *INCLUDES, f"--cuda-path={self.folder}"]
        flags += ["-std=c++20", "-O1", "-w", f"-D{source.stem}_cases=chosen_cases"]
        if platform.machine() == "x86_64":
            flags.append("-mf16c")  # GCC's runtime lacks the conversions to half that clang calls.
        run(["clang++", *flags, "-c", source, "-o", output])
        return output

    def build(self, family: str) -> Path:
        program = self.folder / family
        host = self.compile_host(SUITE / f"cases/{family}.cu")
        run(["clang++", host, self.runtime, "-o", program])
        return program

    def environment(self, compiler: str) -> dict[str, str]:
        """With clang, hides any toolkit, so that not even its ptxas is used."""
        if "nvcc" in compiler:
            return dict(os.environ)
        folders = os.environ["PATH"].split(":")
        path = ":".join(each for each in folders if not (Path(each) / "ptxas").exists())
        return {**os.environ, "PATH": path, "CUDA_HOME": str(self.folder)}

    def trace(self, family: str, name: str, compiler: str) -> Path:
        """The family's first case compiles its whole file, and the others use that PTX."""
        ptx = self.folder / f"{family}.{Path(compiler).name}.ptx"
        trace = self.folder / f"{name}.gtrace"
        compiling = [SUITE / f"cases/{family}.cu", "--save-ptx", ptx, "--compiler", compiler]
        source = [ptx] if ptx.exists() else [*compiling, *INCLUDES]
        command = map(str, [self.gpusim, "trace", *source, "-o", trace])
        with tempfile.TemporaryDirectory() as buffers:
            run([self.folder / family, name, buffers, *command], self.environment(compiler))
        return trace

    def simulate(self, trace: Path) -> Metrics:
        report = json.loads(run([self.gpusim, "run", trace, "--threads", "1", "--json", "-"]))
        return dict(report["kernels"][0]["metrics"])

    def check(self, family: str, name: str) -> Result:
        metrics = {each: self.simulate(self.trace(family, name, each)) for each in self.compilers}
        return Result(name, {**metrics, CAPTURED: self.simulate(TRACES / f"{name}.gtrace")})

    def check_family(self, family: str, chosen: set[str]) -> list[Result]:
        names = run([self.build(family)]).split()
        return [self.check(family, name) for name in names if name in chosen]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help="files of kernels/suite/cases (default: all)")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build/gpusim")
    parser.add_argument(
        "--compilers",
        type=lambda text: text.split(","),
        default=["clang"],
        help="such as nvcc,clang; by name or by path",
    )
    parser.add_argument("--held-out", action="store_true", help="also run the held-out cases")
    return parser.parse_args()


def report(group: str, results: list[Result], compilers: list[str]) -> list[str]:
    """Prints the errors in cycles, and returns what failed."""
    origins = [*compilers, CAPTURED]
    print(f"\n{group:<22}" + "".join(f"{Path(each).name:>10}" for each in origins))
    for result in results:
        errors = "".join(f"{result.cycle_error(each):>+10.1%}" for each in origins)
        print(f"{result.name:<22}{errors}")
    means = {each: mean(abs(result.cycle_error(each)) for result in results) for each in origins}
    print(f"{'mean':<22}" + "".join(f"{means[each]:>10.1%}" for each in origins))

    failures = []
    for compiler in compilers:
        differing = [result for result in results if result.differences(compiler)]
        equal = len(results) - len(differing)
        print(f"{compiler}: {len(results)} outputs are right, and {equal} have equal counts")
        for result in differing:
            print(f"  {result.name}: {'; '.join(result.differences(compiler))}")
            if result.name not in REWRITTEN["nvcc" if "nvcc" in compiler else "clang"]:
                failures.append(f"with {compiler}, the counts of {result.name} differ")
        if means[compiler] > MOST_MEAN_ERROR:
            failures.append(f"with {compiler}, the mean error is over {MOST_MEAN_ERROR:.0%}")
    return failures


def main() -> int:
    options = parse_options()
    manifest = tomllib.loads((TRACES / "suite.toml").read_text())
    groups = ["tuning", "held_out"] if options.held_out else ["tuning"]
    chosen = {name for group in groups for name in manifest[group]}
    families = options.families or sorted(path.stem for path in SUITE.glob("cases/*.cu"))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        runner = Runner(options, Path(scratch))
        batches = pool.map(lambda family: runner.check_family(family, chosen), families)
        results = [result for batch in batches for result in batch]

    failures = []
    for group in groups:
        members = [result for result in results if result.name in manifest[group]]
        failures += report(group, members, options.compilers) if members else []
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
