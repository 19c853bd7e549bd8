#!/usr/bin/env python3
"""Checks the simulated time and traffic of real models (kernels/programs/models.py) against a GPU.

The steps time, count and capture need the GPU, and keep what they find in the folders. The step
compare needs only those. The exit status is 1 if a figure is out of tolerance.
"""

import argparse
import csv
import io
import json
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recording import metrics
from recording.counters import Report, read_raw_page, write_launches
from recording.steps import PROFILER, RANGE_PROFILER
from recording.tools import RecordingError, describe_machine, log, output_of, preset_for
from validation import page
from validation.runs import ValidationError, events_alone_us, run_gpusim
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = [sys.executable, str(ROOT / "kernels" / "programs" / "models.py")]
RESULTS = ROOT / "kernels" / "programs" / "results" / "models"
MODELS = ["llama_prefill", "llama_decode", "llama_8b_decode", "resnet50"]
STEPS = ["time", "count", "capture", "compare"]
RANGE_RUNS = 5


@dataclass(frozen=True)
class Traffic:
    """A sum of these metrics over the kernels, and of these counters for the whole step."""

    title: str
    counters: dict[str, str]
    unit_bytes: int = 1


TRAFFIC = [
    Traffic(
        "DRAM, MB",
        {"dram.read.bytes": "dram__bytes_read.sum", "dram.write.bytes": "dram__bytes_write.sum"},
    ),
    Traffic(
        "L2, MB",
        {
            "l2.read.sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
            "l2.write.sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
        },
        page.SECTOR_BYTES,
    ),
]
TIME_TOLERANCE = 0.08
TRAFFIC_TOLERANCE = 0.05


@dataclass(frozen=True)
class Figure:
    model: str
    title: str
    simulated: float
    measured: float
    tolerance: float

    @property
    def passes(self) -> bool:
        return abs(self.simulated / self.measured - 1) <= self.tolerance

    def cells(self) -> list[str]:
        return [
            f"`{self.model}`",
            self.title,
            f"{self.simulated:,.1f}",
            f"{self.measured:,.1f}",
            f"{self.simulated / self.measured - 1:+.1%}",
            f"{self.tolerance:.0%}, {'met' if self.passes else '**missed**'}",
        ]


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def time_models(names: list[str], results: Path, machine: dict[str, str]) -> None:
    for line in output_of([*PROGRAM, "time", *names]).splitlines():
        if not line.startswith("{"):
            continue
        runs = json.loads(line)
        deciles = statistics.quantiles(runs["microseconds"], n=10)
        row = {
            "median_us": f"{statistics.median(runs['microseconds']):.2f}",
            "p10_us": f"{deciles[0]:.2f}",
            "p90_us": f"{deciles[-1]:.2f}",
            "runs": str(len(runs["microseconds"])),
            "sm_mhz": f"{statistics.median(runs['megahertz']):.0f}",
        } | machine
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([row.keys(), row.values()])
        path = results / f"{runs['model']}.{preset_for(machine['card'])}.time.csv"
        write_whole(path, text.getvalue())


def count_models(names: list[str], results: Path, machine: dict[str, str]) -> None:
    """Each kernel finds the caches as the one before it left them."""
    wanted = [*metrics.ONE_PASS, *metrics.ATTRIBUTES]
    report = Report()
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as file:
        options = ["--cache-control=none", f"--metrics={','.join(wanted)}"]
        output_of([*PROFILER, *options, f"--log-file={file.name}", *PROGRAM, "once", *names])
        report.add(file.read())
    for name in names:
        if name not in report.launches:
            raise RecordingError(f"Nsight Compute saw no kernel of {name}")
        path = results / f"{name}.{preset_for(machine['card'])}.csv"
        write_launches(path, report.units, report.launches[name], wanted)


def count_steps(names: list[str], results: Path, machine: dict[str, str]) -> None:
    """Counts each step as one range, which includes the write-backs between its kernels."""
    wanted = [counter for traffic in TRAFFIC for counter in traffic.counters.values()]
    runs = [name for name in names for _ in range(RANGE_RUNS)]
    options = ["--cache-control=none", f"--metrics={','.join(wanted)}"]
    header, *ranges = read_raw_page(output_of([*RANGE_PROFILER, *options, *PROGRAM, "once", *runs]))
    if len(ranges) != len(runs):
        raise RecordingError(f"Nsight Compute saw {len(ranges)} of {len(runs)} steps")
    for name in names:
        own = [row for row, run in zip(ranges, runs, strict=True) if run == name]
        path = results / f"{name}.{preset_for(machine['card'])}.step.csv"
        write_launches(path, header, own, wanted)


def capture_models(names: list[str], traces: Path, gpusim: Path) -> None:
    def capture(name: str) -> None:
        command = ["capture", "--profiler-range", "-o", str(traces / f"{name}.gtrace")]
        run_gpusim(gpusim, *command, "--", *PROGRAM, "once", name)

    traces.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(capture, names))


def figures_of(name: str, result: Any, results: Path, preset: str) -> list[Figure]:
    """A trace that is not all of what was measured must not pass by chance."""
    _, *launches = read_rows(results / f"{name}.{preset}.csv")
    kernels = result["kernels"]
    if len(kernels) != len(launches):
        raise ValidationError(f"{name} has {len(kernels)} kernels; {len(launches)} were profiled")
    if incomplete := sum(not kernel["complete"] for kernel in kernels):
        raise ValidationError(f"{incomplete} of the kernels of {name} are incomplete")
    (times,) = read_rows(results / f"{name}.{preset}.time.csv")
    measured_us = float(times["median_us"]) - events_alone_us()
    figures = [Figure(name, "Time, us", result["program"]["time_us"], measured_us, TIME_TOLERANCE)]
    _, *steps = read_rows(results / f"{name}.{preset}.step.csv")
    for traffic in TRAFFIC:
        scale = traffic.unit_bytes / 1e6
        ours = sum(kernel["metrics"][key] for kernel in kernels for key in traffic.counters)
        theirs = statistics.median(
            sum(float(step[key]) for key in traffic.counters.values()) for step in steps
        )
        figures.append(Figure(name, traffic.title, ours * scale, theirs * scale, TRAFFIC_TOLERANCE))
    return figures


def compare(options: argparse.Namespace) -> bool:
    figures = []
    for name in options.names:
        trace = options.traces / f"{name}.gtrace"
        settings = [word for setting in options.set for word in ("--set", setting)]
        log(f"simulating {name}")
        arguments = ["run", trace, "--config", options.config, *settings, "--json", "-"]
        result = json.loads(run_gpusim(options.gpusim, *arguments))
        figures += figures_of(name, result, options.results, options.config)
    heads = ["Model", "Figure", "Simulated", "Measured", "Error", "Goal"]
    print(page.table(heads, (figure.cells() for figure in figures)))
    return all(figure.passes for figure in figures)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="MODEL", help=f"some of {', '.join(MODELS)} (default: all)")
    add("--steps", type=lambda text: text.split(","), default=STEPS, help=",".join(STEPS))
    add("--results", type=Path, default=RESULTS, help="the folder of times and counters")
    add("--traces", type=Path, default=ROOT / "build" / "models", help="the folder of traces")
    add("--config", default="h100", help="the preset to compare on (default: h100)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as for gpusim run")
    add("--gpusim", type=Path, default=ROOT / "build" / "gpusim", help="the program")
    options = parser.parse_args()
    for kind, given, known in (("model", options.names, MODELS), ("step", options.steps, STEPS)):
        if unknown := set(given) - set(known):
            parser.error(f"no {kind} is named '{min(unknown)}'; there are {', '.join(known)}")
    options.names = options.names or MODELS
    options.gpusim = options.gpusim.resolve()
    return options


def main() -> int:
    options = parse_options()
    try:
        for step, measure in (
            ("time", time_models),
            ("count", count_models),
            ("count", count_steps),
        ):
            if step in options.steps:
                options.results.mkdir(parents=True, exist_ok=True)
                measure(options.names, options.results, describe_machine())
        if "capture" in options.steps:
            capture_models(options.names, options.traces, options.gpusim)
        return 0 if "compare" not in options.steps or compare(options) else 1
    except (RecordingError, ValidationError, OSError) as error:
        log(f"check_models.py: {error}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
