#!/usr/bin/env python3
"""Traces the full-size cases from source, and rewrites their errors in docs/full-size.md."""

import argparse
import sys
import tempfile
from pathlib import Path

from validation import full_size_page, page, runs, source_traces
from validation.runs import ValidationError, log
from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "full-size.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="print these cases or families; keep the page")
    add("--gpusim", type=Path, default=ROOT / "build" / "gpusim", metavar="PROGRAM")
    add("--traces", type=Path, metavar="FOLDER", help="keep the traces there, and use them again")
    return parser.parse_args()


def validate(gpusim: Path, names: list[str], folder: Path) -> None:
    cases = source_traces.choose(source_traces.recorded_cases(), names)
    traces = source_traces.make_traces(gpusim, cases, folder)
    log(f"simulating {len(traces)} traces on {runs.RECORDED_GPU} and {runs.OTHER_GPU}")
    kernels = runs.validate(gpusim, traces)
    on_other = runs.validate(gpusim, traces, runs.OTHER_GPU)
    overhead = runs.launch_overhead(gpusim)
    for name, kernel in kernels.items():
        cycles = kernel.metrics["cycles"]
        kernel.metrics["speed_up"] = runs.speed_up(cycles, on_other[name].metrics["cycles"])
        kernel.metrics["active_cycles"] = runs.less(cycles, overhead)

    if names:
        print(page.kernel_tables(kernels))
        return
    text = PAGE.read_text(encoding="utf-8-sig")
    write_whole(PAGE, full_size_page.fill(text, kernels, cases))
    print(full_size_page.headline_table(kernels))


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="gpusim-") as scratch:
            validate(arguments.gpusim.resolve(), arguments.names, arguments.traces or Path(scratch))
    except (ValidationError, OSError, UnicodeError) as error:
        log(f"validate_full_size: {error}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
