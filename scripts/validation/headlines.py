"""The figures that sum a validation up, and the check that they have not grown."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

from validation.runs import Comparison, Kernels, ValidationError, log
from whole_files import write_whole

GROUPS = {"held-out": "Held out", "tuning": "Tuning"}
STORED_DECIMALS = 2

# By a section's key for a group, then by a headline's key or KERNEL_COUNT.
Errors = dict[str, dict[str, float]]
KERNEL_COUNT = "kernels"


@dataclass(frozen=True)
class Headline:
    key: str
    title: str
    metric: str
    summarise: Callable[[Sequence[float]], float]
    goal: float
    unit: str = "%"


HEADLINES = [
    Headline("cycles.mean", "Cycles, mean", "cycles", fmean, 7),
    Headline("cycles.worst", "Cycles, worst", "cycles", max, 20),
    Headline("l1_hit_rate", "L1 hit rate, mean", "global.load.l1_hit_rate", fmean, 3, " points"),
    Headline("l2_hit_rate", "L2 hit rate, mean", "l2.read.hit_rate", fmean, 5, " points"),
    Headline("dram_bytes", "DRAM bytes, where over 4 MB, mean", "dram.bytes", fmean, 8),
    Headline("accel_sim", "Cycles through Accel-Sim's format, mean", "accel_sim.cycles", fmean, 10),
    Headline("speed_up", "Speed-up from H100 to H200, mean", "speed_up", fmean, 5),
    Headline("instructions", "Instructions, worst", "instructions", max, 1),
    Headline("load_sectors", "Global load sectors, worst", "global.load.sectors", max, 0),
    Headline("store_sectors", "Global store sectors, worst", "global.store.sectors", max, 0),
    Headline("shared_loads", "Shared load wavefronts, worst", "shared.load.wavefronts", max, 5),
    Headline("shared_stores", "Shared store wavefronts, worst", "shared.store.wavefronts", max, 5),
]

HOPPER_HEADLINES = [
    Headline("cycles.mean", "Cycles, mean", "cycles", fmean, 6),
    Headline("cycles.worst", "Cycles, worst", "cycles", max, 15),
    Headline("speed_up", "Speed-up from H100 to H200, mean", "speed_up", fmean, 5),
    Headline("dram_bytes", "DRAM bytes, where over 4 MB, mean", "dram.bytes", fmean, 5),
    Headline("l2_reads", "L2 read sectors, mean", "l2.read.sectors", fmean, 5),
]


@dataclass(frozen=True)
class Section:
    """Kernels that are summed up apart from the rest, against goals of their own."""

    hopper: bool
    headlines: list[Headline]

    @property
    def prefix(self) -> str:
        return "Hopper: " if self.hopper else ""

    def key(self, group: str) -> str:
        return f"hopper {group}" if self.hopper else group

    def members(self, kernels: Kernels, group: str) -> Kernels:
        return {
            name: kernel
            for name, kernel in kernels.items()
            if kernel.hopper == self.hopper and kernel.group == group
        }


SECTIONS = [Section(False, HEADLINES), Section(True, HOPPER_HEADLINES)]
TITLES = {s.key(group): s.prefix + title for s in SECTIONS for group, title in GROUPS.items()}


def judged(kernels: Kernels, group: str, metric: str) -> dict[str, Comparison]:
    return {
        name: kernel.metrics[metric]
        for name, kernel in kernels.items()
        if kernel.group == group and metric in kernel.metrics and kernel.metrics[metric].judged
    }


def figures_of(kernels: Kernels, headlines: Sequence[Headline]) -> dict[str, float]:
    figures: dict[str, float] = {KERNEL_COUNT: len(kernels)}
    for headline in headlines:
        rows = [row for group in GROUPS for row in judged(kernels, group, headline.metric).values()]
        if each := [abs(row.error) for row in rows]:
            figures[headline.key] = headline.summarise(each)
    return figures


def summarise(kernels: Kernels, sections: Sequence[Section] = SECTIONS) -> Errors:
    return {
        section.key(group): figures_of(section.members(kernels, group), section.headlines)
        for section, group in product(sections, GROUPS)
    }


def as_stored(errors: Errors) -> Errors:
    return {
        group: {key: round(figure, STORED_DECIMALS) for key, figure in figures.items()}
        for group, figures in errors.items()
    }


def write_errors(path: Path, errors: Errors) -> None:
    write_whole(path, json.dumps(as_stored(errors), indent=2) + "\n")


def read_errors(path: Path, writer: str = "make validation") -> Errors:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        return {
            group: {key: float(value) for key, value in figures.items()}
            for group, figures in stored.items()
        }
    except (OSError, ValueError, TypeError, AttributeError) as error:
        message = f"cannot read the errors in {path} ({error}); `{writer}` writes them"
        raise ValidationError(message) from error


def regressions(stored: Errors, found: Errors) -> list[str]:
    """Simulation is deterministic, so any growth is a real one."""
    faults = []
    for group, figures in as_stored(found).items():
        title = TITLES[group]
        for key, now in figures.items():
            before = stored.get(group, {}).get(key)
            if before is None:
                faults.append(f"{title}: no figure is stored for {key}")
            elif now > before or (key == KERNEL_COUNT and now != before):
                faults.append(f"{title}: {key} was {before:g} and is now {now:g}")
    return faults


def has_grown(stored: Errors, found: Errors, writer: str = "make validation") -> bool:
    """Also says which errors have, or that the stored ones are out of date."""
    if faults := regressions(stored, found):
        log("\n".join(faults))
        log(f"If the change is worth that, `{writer}` stores the new figures.")
        return True
    now = as_stored(found)
    if any(stored[group][key] != now[group][key] for group in now for key in now[group]):
        log(f"Some errors have shrunk; `{writer}` stores the new figures.")
    return False
