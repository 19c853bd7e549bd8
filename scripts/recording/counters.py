"""Turns Nsight Compute's reports on many cases into one raw page for each case."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from recording.cases import Case
from whole_files import write_whole

Row = dict[str, str]

IDENTITY = [
    "ID",
    "Process ID",
    "Process Name",
    "Host Name",
    "Kernel Name",
    "Context",
    "Stream",
    "Block Size",
    "Grid Size",
    "Device",
    "CC",
]
KERNEL = ["Kernel Name", "Block Size", "Grid Size"]


def read_raw_page(text: str) -> list[Row]:
    """The units and then the results, without the other output around them."""
    lines = [line for line in text.splitlines() if line.startswith('"')]
    return list(csv.DictReader(lines, restval=""))


@dataclass
class Report:
    """The launches that Nsight Compute saw, by the case whose NVTX range held them."""

    units: Row = field(default_factory=dict)
    launches: dict[str, list[Row]] = field(default_factory=dict)

    def add(self, raw_page: str) -> None:
        rows = iter(read_raw_page(raw_page))
        self.units.update(next(rows, {}))
        for row in rows:
            if case := re.search(r"case/(\w+)", " ".join(row.values())):
                self.launches.setdefault(case[1], []).append(row)

    def runs_of(self, case: Case) -> list[Row]:
        """The launches of the kernel that the case records."""
        launches = self.launches.get(case.name, [])
        return [launch for launch in launches if case.kernel in launch["Kernel Name"]]


def median_cell(cells: Sequence[str]) -> str:
    """The middle one of several readings, or the first if they are not numbers."""
    try:
        ordered = sorted((cell.replace(",", "") for cell in cells), key=float)
    except ValueError:
        return cells[0]
    return ordered[(len(ordered) - 1) // 2]


def write_launches(path: Path, units: Row, launches: Sequence[Row], metrics: Sequence[str]) -> None:
    """Writes a raw page: the header, the units, and the launches, numbered from 0."""
    columns = [column for column in [*IDENTITY, *sorted(metrics)] if column in launches[0]]
    page = io.StringIO()
    writer = csv.writer(page, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows([columns, [units[column] for column in columns]])
    for number, launch in enumerate(launches):
        row = launch | {key: launch[key].replace(",", "") for key in metrics if key in launch}
        writer.writerow([str(number) if column == "ID" else row[column] for column in columns])
    write_whole(path, page.getvalue())


def add_columns(path: Path, units: Row, launch: Row, metrics: Sequence[str]) -> bool:
    """Adds the metrics that the raw page of one kernel lacks, unless this is another kernel."""
    stored_units, stored = read_raw_page(path.read_text(encoding="utf-8"))
    if any(stored.get(column) != launch.get(column) for column in KERNEL):
        return False
    columns = {*stored, *metrics} - {*IDENTITY}
    write_launches(path, units | stored_units, [launch | stored], sorted(columns))
    return True


def write_medians(path: Path, units: Row, runs: Sequence[Row], metrics: Sequence[str]) -> None:
    """Writes the raw page of one kernel, with each metric's median over the runs."""
    row = dict(runs[0])
    for metric in metrics:
        if cells := [launch[metric] for launch in runs if metric in launch]:
            row[metric] = median_cell(cells)
    write_launches(path, units, [row], metrics)
