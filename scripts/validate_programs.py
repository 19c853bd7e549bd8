#!/usr/bin/env python3
"""Simulates the timed programs, and rewrites their errors in docs/programs.md or checks them.

Either way it fails if a program loses written bytes, or moves data faster than DRAM can.
"""

import argparse
import csv
import json
import os
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation import headlines, page
from validation.runs import PROGRAM_RESULTS, ValidationError, events_alone_us, log, run_gpusim
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
CONFIG = "h200"
PAGE = ROOT / "docs" / "programs.md"
ERRORS = ROOT / "docs" / page.ASSETS / "programs.json"
# The H200's 94 channels each move 16 bytes in a cycle of 3,201 MHz.
DRAM_BYTES_PER_US = 94 * 16 * 3201


@dataclass(frozen=True)
class Program:
    name: str
    group: str
    measured_us: float
    simulated_us: float
    faults: list[str]

    @property
    def error(self) -> float:
        return 100 * (self.simulated_us / self.measured_us - 1)


def read_rows(name: str) -> list[dict[str, str]]:
    with (PROGRAM_RESULTS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def conservation_faults(program: dict[str, Any]) -> list[str]:
    written = program["written"]
    kept = written["to_dram_bytes"] + written["overwritten_bytes"] + written["still_dirty_bytes"]
    moved = sum(step["dram_read_bytes"] + step["dram_write_bytes"] for step in program["steps"])
    faults = []
    if kept != written["total_bytes"]:
        faults.append(f"it wrote {written['total_bytes']} bytes, and {kept} are accounted for")
    if moved > DRAM_BYTES_PER_US * program["time_us"]:
        faults.append(f"DRAM cannot move {moved} bytes in {program['time_us']:.1f} us")
    return faults


def simulate(gpusim: Path) -> list[Program]:
    events_us = events_alone_us()

    def one(row: dict[str, str]) -> Program:
        trace = PROGRAM_RESULTS / f"{row['program']}.gtrace"
        output = run_gpusim(gpusim, "run", trace, "--config", CONFIG, "-j", "1", "--json", "-")
        program = json.loads(output)["program"]
        group = "held-out" if row["held_out"] == "yes" else "tuning"
        measured_us = float(row["median_us"]) - events_us
        faults = conservation_faults(program)
        return Program(row["program"], group, measured_us, program["time_us"], faults)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(one, read_rows("times.csv")))


def summarise(programs: list[Program]) -> headlines.Errors:
    errors: headlines.Errors = {}
    for group in headlines.GROUPS:
        sizes = [abs(program.error) for program in programs if program.group == group]
        errors[group] = {"mean": statistics.mean(sizes), "worst": max(sizes)}
    return errors


def tables(programs: list[Program], errors: headlines.Errors) -> str:
    summary = page.table(
        ["Absolute error", "Mean", "Worst"],
        (
            [title, *(f"{errors[group][key]:.1f}%" for key in ("mean", "worst"))]
            for group, title in headlines.GROUPS.items()
        ),
    )
    each = page.table(
        ["Program (* held out)", "Measured, us", "Simulated, us", "Error"],
        (
            [
                f"`{program.name}`{'*' if program.group == 'held-out' else ''}",
                f"{program.measured_us:.1f}",
                f"{program.simulated_us:.1f}",
                f"{program.error:+.1f}%",
            ]
            for program in programs
        ),
    )
    return f"{summary}\n\n{each}"


def validate(gpusim: Path, check: bool) -> int:
    programs = simulate(gpusim)
    errors = summarise(programs)
    faults = [f"{program.name}: {fault}" for program in programs for fault in program.faults]
    if check:
        faults += headlines.regressions(headlines.read_errors(ERRORS), errors)
    if faults:
        log("\n".join(faults))
        return 1
    if check:
        print(f"No error has grown on {len(programs)} programs.")
        return 0
    text = page.replace_part(PAGE.read_text(encoding="utf-8"), "programs", tables(programs, errors))
    write_whole(PAGE, text)
    headlines.write_errors(ERRORS, errors)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the errors have grown")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim", metavar="PROGRAM")
    arguments = parser.parse_args()
    try:
        return validate(arguments.gpusim.resolve(), arguments.check)
    except (ValidationError, OSError) as error:
        log(f"validate_programs: {error}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
