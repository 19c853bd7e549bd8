#!/usr/bin/env python3
"""Traces the full-size cases from source, and rewrites their errors in docs/full-size.md.

With --check it traces only a few, and fails if their errors have grown.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from choosing import UnknownNameError, choose
from validation import full_size_page, headlines, page, runs, source_traces
from validation.full_size_page import PARTS, WRITER
from validation.runs import Kernels, ValidationError, log
from validation.source_traces import SourceCase
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
PAGE = "full-size.md"
ERRORS = Path(page.ASSETS) / "full-size.json"
# These load DRAM and the L2 in different ways. They are quick to trace, and of few families,
# because each family is compiled apart.
CHECKED = [
    "gather_256_mib",
    "increment_1_gib",
    "scatter_32_mib",
    "sweep_5_mib",
    "sweep_36_mib",
    "sweep_64_mib",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="print these cases or families; keep the page")
    add("--check", action="store_true", help="fail if the errors of a few cases have grown")
    add("--gpusim", type=Path, default=ROOT / "build" / "gpusim", metavar="PROGRAM")
    add("--traces", type=Path, metavar="FOLDER", help="keep the traces there, and use those it has")
    add("--docs", type=Path, default=ROOT / "docs", metavar="FOLDER", help="of the page")
    arguments = parser.parse_args()
    if arguments.check and arguments.names:
        parser.error("--check has cases of its own, and takes no NAME")
    return arguments


def cases_named(names: list[str]) -> list[SourceCase]:
    return choose(source_traces.recorded_cases(), names, SourceCase.names)


def score(gpusim: Path, cases: list[SourceCase], folder: Path) -> Kernels:
    traces = source_traces.make_traces(gpusim, cases, folder)
    kernels = runs.validate_in_every_way(gpusim, traces, kept=folder / "accel-sim")
    runs.add_active_cycles(gpusim, kernels)
    full_size_page.mark_large_tables(kernels, cases)
    return kernels


def checked_errors(kernels: Kernels) -> headlines.Errors:
    checked = {name: kernels[name] for name in CHECKED}
    return headlines.summarise(checked, [headlines.Section(False, full_size_page.ON_RECORDED_GPU)])


def write(gpusim: Path, folder: Path, docs: Path) -> None:
    # A fault in the page should not wait for the simulations.
    page.read(docs / PAGE, PARTS, WRITER)
    (docs / page.ASSETS).mkdir(exist_ok=True)
    cases = source_traces.recorded_cases()
    kernels = score(gpusim, cases, folder)
    text = page.read(docs / PAGE, PARTS, WRITER)
    write_whole(docs / PAGE, full_size_page.fill(text, kernels, cases))
    headlines.write_errors(docs / ERRORS, checked_errors(kernels))
    print(full_size_page.headline_table(kernels))


def check(gpusim: Path, folder: Path, docs: Path) -> int:
    stored = headlines.read_errors(docs / ERRORS, WRITER)
    if missing := source_traces.missing_tools(source_traces.RESULTS):
        print(f"Skipped the full-size cases, which need {missing}.")
        return 0
    kernels = runs.validate(gpusim, source_traces.make_traces(gpusim, cases_named(CHECKED), folder))
    runs.add_active_cycles(gpusim, kernels)
    if headlines.has_grown(stored, checked_errors(kernels), WRITER):
        return 1
    print(f"No error has grown on {len(kernels)} full-size cases.")
    return 0


def run(arguments: argparse.Namespace, folder: Path) -> int:
    gpusim = arguments.gpusim.resolve()
    if arguments.check:
        return check(gpusim, folder, arguments.docs)
    if arguments.names:
        print(page.kernel_tables(score(gpusim, cases_named(arguments.names), folder)))
    else:
        write(gpusim, folder, arguments.docs)
    return 0


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="gpusim-") as scratch:
            return run(arguments, arguments.traces or Path(scratch))
    except (ValidationError, UnknownNameError, OSError, UnicodeError) as error:
        log(f"validate_full_size: {error}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
