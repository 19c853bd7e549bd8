#!/usr/bin/env python3
"""Rewrites docs/validation.md from the shipped traces, or checks that its errors have not grown."""

import argparse
import sys
from pathlib import Path

from choosing import UnknownNameError, choose
from validation import headlines, page, plots, runs
from validation.runs import ValidationError, log
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ROOT / "traces" / "h100"
DOCS = ROOT / "docs"
PAGE = "validation.md"
ERRORS = Path(page.ASSETS) / "errors.json"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these traces")
    parser.add_argument("--check", action="store_true", help="fail if the H100's errors have grown")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim", metavar="PROGRAM")
    parser.add_argument("--traces", type=Path, default=SHIPPED, metavar="FOLDER")
    parser.add_argument("--docs", type=Path, metavar="FOLDER", help="of the page, instead of docs/")
    arguments = parser.parse_args()
    if arguments.docs is None and (arguments.names or arguments.traces.resolve() != SHIPPED):
        parser.error("docs/ is about the whole shipped suite; for other traces, give --docs")
    return arguments


def read_page(docs: Path) -> str:
    """A folder that has no page yet starts with the project's."""
    path = docs / PAGE if (docs / PAGE).exists() else DOCS / PAGE
    return page.read(path, page.PARTS)


def write(gpusim: Path, traces: list[Path], docs: Path) -> int:
    # A fault in the page, or a missing plotter, should not wait for the simulations.
    read_page(docs)
    plotter = plots.find_plotter(gpusim)
    (docs / page.ASSETS).mkdir(parents=True, exist_ok=True)
    kernels = runs.validate_in_every_way(gpusim, traces)
    errors = headlines.summarise(kernels)
    for plot in plots.PLOTS:
        write_whole(docs / page.ASSETS / f"{plot.name}.svg", plots.draw(plotter, plot, kernels))
    headlines.write_errors(docs / ERRORS, errors)
    write_whole(docs / PAGE, page.fill(read_page(docs), kernels, errors))
    print(page.headline_tables(errors))
    return 0


def check(gpusim: Path, traces: list[Path], docs: Path) -> int:
    stored = headlines.read_errors(docs / ERRORS)
    found = headlines.summarise(runs.validate(gpusim, traces))
    if headlines.has_grown(stored, found):
        return 1
    print(f"No error has grown on {len(traces)} traces.")
    return 0


def main() -> int:
    arguments = parse_arguments()
    action = check if arguments.check else write
    try:
        found = runs.traces_in(arguments.traces)
        traces = choose(found, arguments.names, lambda trace: {trace.stem}, "trace")
        return action(arguments.gpusim.resolve(), traces, arguments.docs or DOCS)
    except (ValidationError, UnknownNameError, OSError, UnicodeError) as error:
        log(f"validate_suite: {error}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
