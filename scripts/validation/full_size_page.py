"""The generated parts of docs/full-size.md."""

from collections.abc import Sequence
from statistics import fmean

from validation.headlines import GROUPS, Headline, figures_of, judged
from validation.page import ABSENT, headline_row, kernel_row, replace_part, table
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


def in_group(kernels: Kernels, group: str) -> Kernels:
    return {name: kernel for name, kernel in kernels.items() if kernel.group == group}


def headline_table(kernels: Kernels) -> str:
    errors = {group: figures_of(kernels, group, HEADLINES) for group in GROUPS}
    groups = [f"{title} ({len(in_group(kernels, group))})" for group, title in GROUPS.items()]
    heads = ["Absolute error", *groups, "Goal", "On held out"]
    return table(heads, (headline_row(headline, errors) for headline in HEADLINES))


def family_row(family: str, members: Kernels) -> list[str]:
    cells = [f"`{family}`", str(len(members))]
    for headline in HEADLINES:
        rows = [row for group in GROUPS for row in judged(members, group, headline.metric).values()]
        errors = [abs(row.error) for row in rows]
        cells.append(f"{headline.summarise(errors):.1f}{headline.unit}" if errors else ABSENT)
    return cells


def family_table(kernels: Kernels, cases: Sequence[SourceCase]) -> str:
    families: dict[str, Kernels] = {}
    for case in cases:
        if case.name in kernels:
            families.setdefault(case.family, {})[case.name] = kernels[case.name]
    heads = ["Family", "Cases", *(headline.title for headline in HEADLINES)]
    return table(heads, (family_row(family, members) for family, members in families.items()))


def kernel_tables(kernels: Kernels) -> str:
    tables = []
    for group, title in GROUPS.items():
        if rows := [kernel_row(*each) for each in sorted(in_group(kernels, group).items())]:
            body = table(list(rows[0]), (list(row.values()) for row in rows))
            tables.append(f"### {title}\n\n{body}")
    return "\n\n".join(tables)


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
