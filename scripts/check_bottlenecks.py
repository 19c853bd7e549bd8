#!/usr/bin/env python3
"""Checks that the bottleneck which `gpusim run` names is what `gpusim sensitivity` ranks first.

A verdict passes if the first doubled resource relieves the bottleneck that is named, or one that is
declared close to it. The exit status is 1 if any does not.

Sensitivity takes some 35 simulations of each trace, so the suite's rankings are kept in
docs/validation/bottlenecks.json. With no argument, today's verdicts are checked against those.
--record simulates them again. Traces that are given are always simulated, with any other options.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
SUITE = ROOT / "traces/h100"
RECORD = ROOT / "docs/validation/bottlenecks.json"
# A ranking is out of date once the model has changed the kernel's time by this much.
MOST_DRIFT = 0.02
RESOURCES_KEPT = 6


@dataclass
class Verdict:
    """What `run` said of a trace, and what each doubled resource gains, the most first."""

    trace: str
    named: str
    close: list[str]
    speedups: dict[str, float]
    relieves: dict[str, list[str]]

    @property
    def first(self) -> str:
        return next(iter(self.speedups))

    @property
    def names_first(self) -> bool:
        return self.named in self.relieves[self.first]

    @property
    def passes(self) -> bool:
        return any(name in self.relieves[self.first] for name in [self.named, *self.close])

    @property
    def points_lost(self) -> float:
        """The share of the time that the first saves, beyond the best relief of the named one."""
        own = (gain for name, gain in self.speedups.items() if self.named in self.relieves[name])
        return 100 / max([1, *own]) - 100 / self.speedups[self.first]


def json_of(gpusim: Path, *arguments: str | Path, text: str = "") -> Any:
    command = [gpusim, *arguments, "--json", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def what_each_relieves(gpusim: Path) -> dict[str, list[str]]:
    result = json_of(gpusim, "sensitivity", "-", text="kernel k\ncompute\n")
    return {each["resource"]: each["relieves"] for each in result["ranking"] + result["not_tried"]}


def speedups_in(sensitivity: dict[str, Any]) -> dict[str, float]:
    doubled = (each for each in sensitivity["ranking"] if each["change"] == "doubled")
    return {each["resource"]: round(each["speedup"], 4) for each in doubled}


def simulated_verdicts(gpusim: Path, traces: list[Path], options: list[str]) -> list[Verdict]:
    relieves = what_each_relieves(gpusim)
    verdicts = []
    for trace in traces:
        result = json_of(gpusim, "sensitivity", trace, *options)
        named, close = (result["baseline"][key] for key in ("bottleneck", "close_bottlenecks"))
        verdicts.append(Verdict(trace.stem, named, close, speedups_in(result), relieves))
    return verdicts


def record(gpusim: Path) -> None:
    rows = []
    for trace in sorted(SUITE.glob("*.gtrace")):
        result = json_of(gpusim, "sensitivity", trace)
        best = dict(list(speedups_in(result).items())[:RESOURCES_KEPT])
        row = {"cycles": result["baseline"]["metrics"]["cycles"], "speedups": best}
        rows.append(f"  {json.dumps(trace.stem)}: {json.dumps(row)}")
    write_whole(RECORD, "{\n" + ",\n".join(rows) + "\n}\n")


def recorded_verdicts(gpusim: Path) -> list[Verdict]:
    relieves = what_each_relieves(gpusim)
    rankings = json.loads(RECORD.read_text())
    verdicts = []
    for trace in sorted(SUITE.glob("*.gtrace")):
        (kernel,) = json_of(gpusim, "run", trace)["kernels"]
        ranking = rankings.get(trace.stem)
        if not ranking or abs(kernel["metrics"]["cycles"] / ranking["cycles"] - 1) > MOST_DRIFT:
            sys.exit(f"The ranking of {trace.stem} is missing or out of date: run with --record.")
        named, close = (kernel["bottleneck"][key] for key in ("name", "close"))
        verdicts.append(Verdict(trace.stem, named, close, ranking["speedups"], relieves))
    return verdicts


def report(verdicts: list[Verdict]) -> None:
    for each in verdicts:
        if not each.names_first:
            print(
                f"{'close' if each.passes else 'WRONG'}  {each.trace}: named {each.named}; "
                f"{each.first} saves {each.points_lost:.1f} points more"
            )
    losses = [each.points_lost for each in verdicts]
    print(
        f"Of {len(verdicts)} verdicts, {sum(each.names_first for each in verdicts)} name the first "
        f"and {sum(each.passes for each in verdicts)} name it or declare it close; "
        f"{sum(not each.close for each in verdicts)} declare nothing close. The first saves "
        f"{sum(losses) / len(losses):.1f} points of the time more than the named one on average, "
        f"and {max(losses):.1f} at most."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("traces", nargs="*", type=Path, metavar="TRACE")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build/gpusim")
    parser.add_argument("--record", action="store_true", help="rank the suite's resources again")
    options, others = parser.parse_known_args()
    if options.traces:
        verdicts = simulated_verdicts(options.gpusim, options.traces, others)
    elif others:
        parser.error(f"{others[0]} needs traces to apply to")
    else:
        if options.record:
            record(options.gpusim)
        verdicts = recorded_verdicts(options.gpusim)
    report(verdicts)
    return 0 if all(each.passes for each in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
