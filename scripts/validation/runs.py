"""Runs gpusim on the suite in the three ways that the page reports."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

RECORDED_GPU = "h100"
OTHER_GPU = "h200"
OUT_OF_TOLERANCE = 1
PROGRAM_RESULTS = Path(__file__).resolve().parents[2] / "kernels/programs/results" / OTHER_GPU


class ValidationError(Exception):
    """Something that the user can put right."""


@dataclass(frozen=True)
class Comparison:
    simulated: float
    measured: float
    error: float
    judged: bool = True


@dataclass
class Kernel:
    group: str
    metrics: dict[str, Comparison]
    hopper: bool = False


Kernels = dict[str, Kernel]


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def events_alone_us() -> float:
    """The two events that time a program are not in its trace, so their time is taken off."""
    with (PROGRAM_RESULTS / "probe.csv").open(encoding="utf-8", newline="") as file:
        probes = {row["probe"]: row["value"] for row in csv.DictReader(file)}
    return float(probes["gap.events_alone"])


def run_gpusim(gpusim: Path, *arguments: str | Path, tolerated: int = 0) -> str:
    command = [str(gpusim), *map(str, arguments)]
    try:
        outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise ValidationError(f"cannot run {gpusim}: {error.strerror}; run `make`") from error
    if outcome.returncode not in (0, tolerated) or (tolerated and not outcome.stdout):
        raise ValidationError(f"gpusim {arguments[0]} failed: {outcome.stderr.strip()}")
    return outcome.stdout


def traces_in(folder: Path) -> list[Path]:
    if traces := sorted(folder.glob("*.gtrace")):
        return traces
    raise ValidationError(f"{folder} has no .gtrace file")


def hopper_traces(traces: Sequence[Path]) -> set[str]:
    """The names that a suite.toml beside these traces lists as using Hopper's own instructions."""
    names: set[str] = set()
    for path in {trace.with_name("suite.toml") for trace in traces}:
        try:
            names.update(tomllib.loads(path.read_text(encoding="utf-8-sig")).get("hopper", []))
        except FileNotFoundError:
            continue
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise ValidationError(f"{path}: {error}") from error
    return names


def validate(gpusim: Path, traces: Sequence[Path], config: str = RECORDED_GPU) -> Kernels:
    """A kernel is named after its trace, and after its number too if the trace has several."""
    arguments: list[str | Path] = ["validate", *traces, "--config", config, "--json", "-"]
    report = json.loads(run_gpusim(gpusim, *arguments, tolerated=OUT_OF_TOLERANCE))
    if report["unpaired"]:
        raise ValidationError(f"launches have no counterpart: {'; '.join(report['unpaired'])}")
    stems = [Path(row["trace"]).stem for row in report["kernels"]]
    if lacking := [trace.stem for trace in traces if trace.stem not in stems]:
        raise ValidationError(f"no counters from an {config} for {', '.join(lacking)}")
    hopper = hopper_traces(traces)
    kernels = {}
    for stem, row in zip(stems, report["kernels"], strict=True):
        name = stem if stems.count(stem) == 1 else f"{stem} #{row['number']}"
        metrics = {key: Comparison(**values) for key, values in row["metrics"].items()}
        kernels[name] = Kernel(row["group"], metrics, stem in hopper)
    return kernels


def round_trip(gpusim: Path, trace: Path, folder: Path) -> Path:
    """Exports it to Accel-Sim's format and reads it back, unless the folder has the result."""
    restored = folder / trace.name
    if not restored.exists() or restored.stat().st_mtime < trace.stat().st_mtime:
        # The text is large, so it is removed at once.
        with tempfile.TemporaryDirectory(prefix="text-", dir=folder) as scratch:
            exported = Path(scratch) / trace.stem
            run_gpusim(gpusim, "convert", trace, "--to", "accel-sim", "-o", exported)
            run_gpusim(gpusim, "convert", exported, "-o", restored)
    shutil.copy(trace.with_suffix(f".{RECORDED_GPU}.csv"), folder)
    return restored


def validate_through_accel_sim(gpusim: Path, traces: Sequence[Path], kept: Path | None) -> Kernels:
    """Traces that are worth keeping are large, so the disk holds the text of one at a time."""
    workers = 1 if kept else len(os.sched_getaffinity(0))
    with (
        tempfile.TemporaryDirectory(prefix="gpusim-") as scratch,
        ThreadPoolExecutor(workers) as pool,
    ):
        folder = kept or Path(scratch)
        folder.mkdir(exist_ok=True)
        restored = list(pool.map(lambda trace: round_trip(gpusim, trace, folder), traces))
        return validate(gpusim, restored)


def speed_up(before: Comparison, after: Comparison) -> Comparison:
    predicted = before.simulated / after.simulated
    measured = before.measured / after.measured
    return Comparison(predicted, measured, 100 * (predicted / measured - 1))


def launch_overhead(gpusim: Path) -> float:
    """The cycles that the recorded GPU takes for a kernel that does nothing."""
    config = tomllib.loads(run_gpusim(gpusim, "config", "show", RECORDED_GPU))
    (cycles,) = config["launch"]["overhead"].values()  # Its key says where the value comes from.
    return float(cycles)


def less(row: Comparison, amount: float) -> Comparison:
    simulated, measured = row.simulated - amount, row.measured - amount
    if measured <= 0:
        return Comparison(simulated, measured, 0, judged=False)
    return Comparison(simulated, measured, 100 * (simulated / measured - 1))


def add_active_cycles(gpusim: Path, kernels: Kernels) -> None:
    """Adds the metric active_cycles, which is the cycles without the launch overhead."""
    overhead = launch_overhead(gpusim)
    for kernel in kernels.values():
        kernel.metrics["active_cycles"] = less(kernel.metrics["cycles"], overhead)


def ran_on_both(trace: Path) -> bool:
    """A library may choose another kernel on the other card, which the trace says nothing about."""
    launches = []
    for gpu in (RECORDED_GPU, OTHER_GPU):
        with trace.with_suffix(f".{gpu}.csv").open(encoding="utf-8-sig", newline="") as file:
            launches.append(
                [(row["Kernel Name"], row["Grid Size"]) for row in csv.DictReader(file)]
            )
    return launches[0] == launches[1]


def validate_in_every_way(
    gpusim: Path, traces: Sequence[Path], kept: Path | None = None
) -> Kernels:
    """Adds the metrics accel_sim.cycles and speed_up to those of `gpusim validate`.

    The traces that went through Accel-Sim's format stay in the folder `kept`, if one is given.
    """
    log(f"simulating {len(traces)} traces on {RECORDED_GPU}")
    kernels = validate(gpusim, traces)
    log(f"simulating them on {OTHER_GPU}")
    hopper = hopper_traces(traces)
    shared = [trace for trace in traces if trace.stem not in hopper or ran_on_both(trace)]
    on_other = validate(gpusim, shared, OTHER_GPU) if shared else {}
    log("simulating them through Accel-Sim's format")
    portable = [trace for trace in traces if trace.stem not in hopper]
    restored = validate_through_accel_sim(gpusim, portable, kept) if portable else {}
    for name, kernel in kernels.items():
        metrics = kernel.metrics
        if name in restored:
            metrics["accel_sim.cycles"] = restored[name].metrics["cycles"]
        if name in on_other:
            metrics["speed_up"] = speed_up(metrics["cycles"], on_other[name].metrics["cycles"])
    return kernels
