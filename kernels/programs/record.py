#!/usr/bin/env python3
"""Times and captures the programs, and runs the probe, on the GPU that is present.

FOLDER gets times.csv, probe.csv and a trace for each program. What fails keeps its old rows or
trace and does not stop the rest; the exit status is then 1.
"""

import argparse
import csv
import hashlib
import io
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
STEPS = ["build", "time", "probe", "capture"]
PROBE_FAMILIES = ["gaps", "chains", "residency", "copy_overlap", "placement", "concurrency"]
MOST_CONNECTIONS = {"CUDA_DEVICE_MAX_CONNECTIONS": "32"}

Row = dict[str, str]


@dataclass
class Program:
    name: str
    command: list[str | Path]
    held_out: bool


def output_of(*command: str | Path, variables: dict[str, str] | None = None) -> str:
    environment = os.environ | (variables or {})
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=environment
    ).stdout


def write_whole(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_text(text)
    unfinished.replace(path)


def is_held_out(family: str, number: int) -> bool:
    return number % 3 == hashlib.sha256(family.encode()).digest()[0] % 3


def list_programs(build: Path) -> list[Program]:
    commands: list[list[str | Path]] = [
        [build / "programs"],
        [sys.executable, HERE / "torch_programs.py"],
    ]
    programs = []
    seen: Counter[str] = Counter()
    for command in commands:
        for name in output_of(*command, "--list").split():
            family = name.split("_")[0]
            programs.append(Program(name, command, is_held_out(family, seen[family])))
            seen[family] += 1
    return programs


def choose(programs: list[Program], names: list[str]) -> list[Program]:
    if unknown := set(names) - {program.name for program in programs}:
        raise ValueError(f"no program is called '{min(unknown)}'")
    return [program for program in programs if not names or program.name in names]


def build_programs(build: Path) -> None:
    output_of("cmake", "-S", HERE, "-B", build)
    output_of("cmake", "--build", build, "--parallel")


def describe_device(build: Path) -> Row:
    gpu, cuda, clock = output_of(build / "programs", "--device").splitlines()
    driver = output_of("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")
    return {"gpu": gpu, "driver": driver.split()[0], "cuda": cuda, "sm_mhz": clock}


def store_row(path: Path, row: Row) -> None:
    """Replaces the program's row, or adds it."""
    lines = path.read_text().splitlines() if path.exists() else []
    rows = {old["program"]: old for old in csv.DictReader(lines)} | {row["program"]: row}
    text = io.StringIO()
    writer = csv.DictWriter(text, list(row), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows.values())
    write_whole(path, text.getvalue())


def time_program(program: Program, device: Row, folder: Path) -> None:
    times = [float(line) for line in output_of(*program.command, "--time", program.name).split()]
    deciles = statistics.quantiles(times, n=10)
    row = {
        "program": program.name,
        "held_out": "yes" if program.held_out else "no",
        "median_us": f"{statistics.median(times):.2f}",
        "p10_us": f"{deciles[0]:.2f}",
        "p90_us": f"{deciles[-1]:.2f}",
        "runs": str(len(times)),
    }
    store_row(folder / "times.csv", row | device)


def run_probe(build: Path, folder: Path) -> None:
    probe = build / "program-probe"
    rows = [output_of(probe, family) for family in PROBE_FAMILIES]
    rows.append(output_of(probe, "concurrency", variables=MOST_CONNECTIONS))
    write_whole(folder / "probe.csv", "probe,parameters,value,unit\n" + "".join(rows))


def capture_program(program: Program, gpusim: Path, folder: Path) -> None:
    trace = folder / f"{program.name}.gtrace"
    once = [*program.command, "--once", program.name]
    output_of(gpusim, "capture", "-o", trace, "--profiler-range", "--", *once)


def plan(arguments: argparse.Namespace) -> dict[str, Callable[[], None]]:
    """The jobs after the build, each under the name by which it is reported."""
    build, folder = arguments.build, arguments.folder
    programs = choose(list_programs(build), arguments.programs)
    jobs: dict[str, Callable[[], None]] = {}
    if "time" in arguments.steps:
        device = describe_device(build)
        jobs |= {f"time {p.name}": partial(time_program, p, device, folder) for p in programs}
    if "probe" in arguments.steps:
        jobs["probe"] = partial(run_probe, build, folder)
    if "capture" in arguments.steps:
        gpusim = arguments.gpusim.resolve()
        jobs |= {f"capture {p.name}": partial(capture_program, p, gpusim, folder) for p in programs}
    return jobs


def succeeds(name: str, job: Callable[[], None]) -> bool:
    print(name, file=sys.stderr)
    try:
        job()
    except subprocess.CalledProcessError as error:
        print(f"record.py: {name} failed with exit status {error.returncode}", file=sys.stderr)
        return False
    return True


def parse_steps(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(STEPS):
        raise argparse.ArgumentTypeError(f"no step is called '{min(unknown)}'")
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help="by default, all")
    parser.add_argument("--steps", type=parse_steps, default=STEPS, help=",".join(STEPS))
    parser.add_argument("--build", type=Path, default=ROOT / "build/programs", help="its folder")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build/gpusim", help="the program")
    return parser.parse_intermixed_args()


def main() -> int:
    arguments = parse_arguments()
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        if "build" in arguments.steps:
            build_programs(arguments.build)
        outcomes = [succeeds(name, job) for name, job in plan(arguments).items()]
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"record.py: {error}", file=sys.stderr)
        return 2
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
