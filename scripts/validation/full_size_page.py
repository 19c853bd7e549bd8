"""The generated parts of docs/full-size.md."""

from collections.abc import Sequence
from statistics import fmean

from validation.headlines import Headline, Section, figures_of, summarise
from validation.page import figure_cell, headline_tables, kernel_tables, replace_parts, table
from validation.runs import Kernels
from validation.source_traces import MIB, SourceCase

WRITER = "make full-size"
PARTS = ["headlines", "families", "kernels"]
LEAST_LARGE_TABLE = 256 * MIB

# These need only one simulation of each trace.
ON_RECORDED_GPU = [
    Headline("cycles.mean", "Cycles, mean", "cycles", fmean, 4),
    Headline("cycles.worst", "Cycles, worst", "cycles", max, 12),
    Headline("active", "Cycles without the launch overhead, mean", "active_cycles", fmean, 4),
    Headline("l2_hit_rate", "L2 hit rate, mean", "l2.read.hit_rate", fmean, 1.5, " points"),
    Headline("dram_bytes", "DRAM bytes, where over 4 MB, mean", "dram.bytes", fmean, 3),
]
BY_FAMILY = [
    *ON_RECORDED_GPU,
    Headline("speed_up", "Speed-up from H100 to H200, mean", "speed_up", fmean, 3),
]
THROUGH_ACCEL_SIM = "Cycles through Accel-Sim's format"
LARGE_TABLES = "Cycles of random gathers and scatters over 256 MiB or more"
HEADLINES = [
    *BY_FAMILY,
    Headline("accel_sim.mean", f"{THROUGH_ACCEL_SIM}, mean", "accel_sim.cycles", fmean, 5),
    Headline("accel_sim.worst", f"{THROUGH_ACCEL_SIM}, worst", "accel_sim.cycles", max, 15),
    Headline("large_tables", f"{LARGE_TABLES}, worst", "large_table.cycles", max, 5),
]
SECTIONS = [Section(False, HEADLINES)]


def mark_large_tables(kernels: Kernels, cases: Sequence[SourceCase]) -> None:
    """Gives their cycles a second key, so that a headline can sum up these cases alone."""
    for case in cases:
        is_random = case.name.startswith(("gather_", "scatter_"))
        if case.name in kernels and is_random and case.named_bytes() >= LEAST_LARGE_TABLE:
            metrics = kernels[case.name].metrics
            metrics["large_table.cycles"] = metrics["cycles"]


def headline_table(kernels: Kernels) -> str:
    return headline_tables(summarise(kernels, SECTIONS), SECTIONS)


def family_row(family: str, members: Kernels) -> list[str]:
    figures = figures_of(members, BY_FAMILY)
    return [f"`{family}`", str(len(members)), *(figure_cell(each, figures) for each in BY_FAMILY)]


def family_table(kernels: Kernels, cases: Sequence[SourceCase]) -> str:
    families: dict[str, Kernels] = {}
    for case in cases:
        if case.name in kernels:
            families.setdefault(case.family, {})[case.name] = kernels[case.name]
    heads = ["Family", "Cases", *(headline.title for headline in BY_FAMILY)]
    return table(heads, (family_row(family, members) for family, members in families.items()))


def fill(page: str, kernels: Kernels, cases: Sequence[SourceCase]) -> str:
    headlines = headline_table(kernels)
    if absent := [f"`{case.name}`" for case in cases if case.name not in kernels]:
        headlines += f"\n\nLeft out, as too large to trace with no GPU: {', '.join(absent)}."
    contents = [headlines, family_table(kernels, cases), kernel_tables(kernels)]
    return replace_parts(page, dict(zip(PARTS, contents, strict=True)), WRITER)
