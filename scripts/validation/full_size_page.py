"""The generated parts of docs/full-size.md."""

from collections.abc import Sequence
from statistics import fmean

from validation.headlines import Headline, Section, figures_of, summarise
from validation.page import figure_cell, headline_tables, kernel_tables, replace_part, table
from validation.runs import Kernels
from validation.source_traces import SourceCase

WRITER = "make full-size"
HEADLINES = [
    Headline("cycles.mean", "Cycles, mean", "cycles", fmean, 4),
    Headline("cycles.worst", "Cycles, worst", "cycles", max, 12),
    Headline("active", "Cycles without the launch overhead, mean", "active_cycles", fmean, 4),
    Headline("l2_hit_rate", "L2 hit rate, mean", "l2.read.hit_rate", fmean, 1.5, " points"),
    Headline("dram_bytes", "DRAM bytes, where over 4 MB, mean", "dram.bytes", fmean, 3),
    Headline("speed_up", "Speed-up from H100 to H200, mean", "speed_up", fmean, 3),
]
SECTIONS = [Section(False, HEADLINES)]


def headline_table(kernels: Kernels) -> str:
    return headline_tables(summarise(kernels, SECTIONS), SECTIONS)


def family_row(family: str, members: Kernels) -> list[str]:
    figures = figures_of(members, HEADLINES)
    return [f"`{family}`", str(len(members)), *(figure_cell(each, figures) for each in HEADLINES)]


def family_table(kernels: Kernels, cases: Sequence[SourceCase]) -> str:
    families: dict[str, Kernels] = {}
    for case in cases:
        if case.name in kernels:
            families.setdefault(case.family, {})[case.name] = kernels[case.name]
    heads = ["Family", "Cases", *(headline.title for headline in HEADLINES)]
    return table(heads, (family_row(family, members) for family, members in families.items()))


def fill(page: str, kernels: Kernels, cases: Sequence[SourceCase]) -> str:
    headlines = headline_table(kernels)
    if absent := [f"`{case.name}`" for case in cases if case.name not in kernels]:
        headlines += f"\n\nLeft out, for want of host memory: {', '.join(absent)}."
    parts = {
        "headlines": headlines,
        "families": family_table(kernels, cases),
        "kernels": kernel_tables(kernels),
    }
    for part, content in parts.items():
        page = replace_part(page, part, content, WRITER)
    return page
