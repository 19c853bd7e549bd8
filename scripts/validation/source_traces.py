"""Makes the traces of the full-size cases with no GPU, by executing their machine code."""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validation.runs import ValidationError, log, run_gpusim

SUITE = Path(__file__).resolve().parents[2] / "kernels" / "suite"
RESULTS = SUITE / "results"
MIB = 1 << 20
GIB = 1 << 30
# What a program with no GPU can allocate on the largest host; see docs/limits.md.
MOST_ALLOCATED = 32 * GIB


@dataclass(frozen=True)
class SourceCase:
    name: str
    family: str

    def names(self) -> set[str]:
        return {self.name, self.family}

    def named_bytes(self) -> int:
        """The size at the end of its name, which every large case has; else 0."""
        size = re.search(r"_(\d+)_(mib|gib)$", self.name)
        return int(size[1]) * (GIB if size[2] == "gib" else MIB) if size else 0

    def fits_in(self, host_bytes: int) -> bool:
        """With no GPU, the device's memory is the host's."""
        return self.named_bytes() < min(host_bytes, MOST_ALLOCATED)


def recorded_cases() -> list[SourceCase]:
    """The cases that have counters, each with the family whose file names it."""
    recorded = {path.name.partition(".")[0] for path in RESULTS.glob("*.csv")}
    return [
        SourceCase(name, source.stem)
        for source in sorted(SUITE.glob("cases/*.cu"))
        for name in re.findall(r'"(\w+)"', source.read_text(encoding="utf-8"))
        if name in recorded
    ]


def missing_tools(recordings: Path) -> str | None:
    """What it takes, and the PATH lacks, to assemble the very code that a suite.toml records."""
    manifest = tomllib.loads((recordings / "suite.toml").read_text(encoding="utf-8-sig"))
    release = manifest["recording"][0]["toolkit"].rpartition(".")[0]
    if all(map(shutil.which, ("nvcc", "ptxas", "nvdisasm"))) and all(
        f"release {release},".encode() in subprocess.check_output([tool, "--version"])
        for tool in ("nvcc", "ptxas")
    ):
        return None
    return f"nvdisasm, and nvcc {release}, on the PATH"


def trace_command(family: str, compiler: str, code: str) -> list[str]:
    """The arguments with which gpusim builds a family's cases and traces them."""
    sources = [SUITE / "harness" / "one_family.cu", SUITE / "cases" / f"{family}.cu"]
    flags = [f"-I{SUITE}", f"-D{family}_cases=chosen_cases", "--flag=-std=c++20"]
    return ["trace", *map(str, sources), *flags, "--compiler", compiler, "--code", code]


def make_trace(gpusim: Path, case: SourceCase, trace: Path) -> None:
    command = [*trace_command(case.family, "nvcc", "sass"), "--profiler-range"]
    # A case that fails its own check still leaves a trace, which a later run must not take up.
    unchecked = trace.with_suffix(".unchecked.gtrace")
    run_gpusim(gpusim, *command, "-o", unchecked, "--", case.name)
    unchecked.replace(trace)


def make_traces(gpusim: Path, cases: Sequence[SourceCase], folder: Path) -> list[Path]:
    """Leaves them beside their counters. A trace that is there is kept, however large its case."""
    host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    shutil.copytree(RESULTS, folder, dirs_exist_ok=True)
    traces = []
    for case in cases:
        trace = folder / f"{case.name}.gtrace"
        if not trace.exists():
            if not case.fits_in(host_bytes):
                log(
                    f"leaving out {case.name}, which is too large to trace here: "
                    "capture it on a GPU, and put the trace in the folder of --traces"
                )
                continue
            log(f"tracing {case.name}")
            make_trace(gpusim, case, trace)
        traces.append(trace)
    if not traces:
        raise ValidationError("no case is left to simulate")
    return traces
