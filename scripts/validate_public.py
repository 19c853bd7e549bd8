#!/usr/bin/env python3
"""Scores a folder of traces from public programs, and rewrites docs/public-programs.md.

Each is named SUITE_PROGRAM_KERNEL.gtrace, and has its counters in NAME.h100.csv.
"""

import argparse
import sys
from pathlib import Path

from choosing import UnknownNameError, choose
from validation import page, public_page, runs
from validation.public_page import PARTS, WRITER
from validation.runs import Kernels, ValidationError, log
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
PAGE = "public-programs.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("names", nargs="*", metavar="NAME", help="print these suites, programs or traces only")
    add("--gpusim", type=Path, default=ROOT / "build" / "gpusim", metavar="PROGRAM")
    add("--docs", type=Path, default=ROOT / "docs", metavar="FOLDER", help="of the page")
    return parser.parse_args()


def choose_traces(folder: Path, names: list[str]) -> list[Path]:
    traces = choose(runs.traces_in(folder), names, public_page.names_of, "suite, program or trace")
    for trace in traces:
        public_page.check_name(trace)
    return traces


def score(gpusim: Path, traces: list[Path]) -> tuple[Kernels, list[str]]:
    """The launches whose cycles can be compared, and the names of the others."""
    log(f"simulating {len(traces)} traces on {runs.RECORDED_GPU}")
    kernels = runs.validate(gpusim, traces)
    timed = {name: kernel for name, kernel in kernels.items() if "cycles" in kernel.metrics}
    if not timed:
        raise ValidationError("no launch has both simulated and measured cycles")
    runs.add_active_cycles(gpusim, timed)
    return timed, [name for name in kernels if name not in timed]


def write(gpusim: Path, traces: list[Path], path: Path) -> None:
    # A fault in the page should not wait for the simulations.
    page.read(path, PARTS, WRITER)
    kernels, untimed = score(gpusim, traces)
    write_whole(path, public_page.fill(page.read(path, PARTS, WRITER), kernels, untimed))
    print(public_page.headline_tables(kernels, untimed))


def main() -> int:
    arguments = parse_arguments()
    gpusim = arguments.gpusim.resolve()
    try:
        traces = choose_traces(arguments.folder, arguments.names)
        if arguments.names:
            print("\n\n".join(public_page.contents(*score(gpusim, traces))))
        else:
            write(gpusim, traces, arguments.docs / PAGE)
    except (ValidationError, UnknownNameError, OSError, UnicodeError) as error:
        log(f"validate_public: {error}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
