"""Makes the traces of the full-size cases with no GPU, by executing their machine code."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validation.runs import ValidationError, log, run_gpusim

SUITE = Path(__file__).resolve().parents[2] / "kernels" / "suite"
RESULTS = SUITE / "results"
GIB = 1 << 30


@dataclass(frozen=True)
class SourceCase:
    name: str
    family: str

    def fits_in(self, host_bytes: int) -> bool:
        """With no GPU, the device's memory is the host's. A large case's name has its size."""
        size = re.search(r"_(\d+)_gib$", self.name)
        return size is None or int(size[1]) * GIB < host_bytes


def recorded_cases() -> list[SourceCase]:
    """The cases that have counters, each with the family whose file names it."""
    recorded = {path.name.partition(".")[0] for path in RESULTS.glob("*.csv")}
    return [
        SourceCase(name, source.stem)
        for source in sorted(SUITE.glob("cases/*.cu"))
        for name in re.findall(r'"(\w+)"', source.read_text(encoding="utf-8"))
        if name in recorded
    ]


def choose(cases: list[SourceCase], names: Sequence[str]) -> list[SourceCase]:
    for name in names:
        if not any(name in (case.name, case.family) for case in cases):
            raise ValidationError(f"no full-size case or family is named '{name}'")
    return [case for case in cases if not names or {case.name, case.family} & {*names}]


def make_trace(gpusim: Path, case: SourceCase, trace: Path) -> None:
    sources = [SUITE / "harness" / "one_family.cu", SUITE / "cases" / f"{case.family}.cu"]
    flags = [f"-I{SUITE}", f"-D{case.family}_cases=chosen_cases", "--flag=-std=c++20"]
    options = ["--compiler", "nvcc", "--code", "sass", "--profiler-range"]
    # A case that fails its own check still leaves a trace, which a later run must not take up.
    unchecked = trace.with_suffix(".unchecked.gtrace")
    run_gpusim(gpusim, "trace", *sources, *flags, *options, "-o", unchecked, "--", case.name)
    unchecked.replace(trace)


def make_traces(gpusim: Path, cases: Sequence[SourceCase], folder: Path) -> list[Path]:
    """Leaves them beside their counters. A trace that is there already is kept."""
    host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    shutil.copytree(RESULTS, folder, dirs_exist_ok=True)
    traces = []
    for case in cases:
        trace = folder / f"{case.name}.gtrace"
        if not trace.exists():
            if not case.fits_in(host_bytes):
                log(f"leaving out {case.name}, which needs more memory than this host has")
                continue
            log(f"tracing {case.name}")
            make_trace(gpusim, case, trace)
        traces.append(trace)
    if not traces:
        raise ValidationError("no case is left to simulate")
    return traces
