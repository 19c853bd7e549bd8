"""The generated parts of the page. Whatever is outside their markers is left as it is."""

from collections.abc import Iterable, Sequence
from itertools import product

from validation.headlines import GROUPS, KERNEL_COUNT, SECTIONS, TITLES, Errors, Headline, Section
from validation.plots import PLOTS
from validation.runs import Comparison, Kernel, Kernels, ValidationError

PARTS = ["headlines", "plots", "kernels"]
ASSETS = "validation"
ABSENT = "-"
SECTOR_BYTES = 32


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    alignments = ["---", *["--:"] * (len(heads) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heads, alignments, *rows])


def figure_cell(headline: Headline, figures: dict[str, float]) -> str:
    return f"{figures[headline.key]:.1f}{headline.unit}" if headline.key in figures else ABSENT


def headline_row(headline: Headline, errors: Errors) -> list[str]:
    held_out = errors["held-out"].get(headline.key)
    verdict = ABSENT if held_out is None else "met" if held_out <= headline.goal else "**missed**"
    cells = [figure_cell(headline, errors[group]) for group in GROUPS]
    return [headline.title, *cells, f"{headline.goal:g}{headline.unit}", verdict]


def headline_tables(errors: Errors, sections: Sequence[Section] = SECTIONS) -> str:
    tables = []
    for section in sections:
        own = {group: errors[section.key(group)] for group in GROUPS}
        if any(figures[KERNEL_COUNT] for figures in own.values()):
            groups = [f"{title} ({own[group][KERNEL_COUNT]:g})" for group, title in GROUPS.items()]
            heads = [f"{section.prefix}Absolute error", *groups, "Goal", "On held out"]
            tables.append(table(heads, (headline_row(each, own) for each in section.headlines)))
    return "\n\n".join(tables)


def pair(row: Comparison | None, decimals: int, scale: float = 1) -> str:
    if row is None:
        return ABSENT
    both = " / ".join(f"{value / scale:,.{decimals}f}" for value in (row.simulated, row.measured))
    return both if row.judged else f"({both})"


def kernel_row(name: str, kernel: Kernel) -> dict[str, str]:
    """The cells by their headings. TMA passes the L1 by, so Hopper's kernels have other columns."""
    metrics = kernel.metrics
    row = {
        "Kernel": f"`{name}`",
        "Cycles": pair(metrics["cycles"], 0),
        "Error": f"{metrics['cycles'].error:+.1f}%",
    }
    if kernel.hopper:
        row["L2 reads, MB"] = pair(metrics.get("l2.read.sectors"), 1, scale=1e6 / SECTOR_BYTES)
    else:
        row["L1 hits, %"] = pair(metrics.get("global.load.l1_hit_rate"), 1)
    row["L2 hits, %"] = pair(metrics.get("l2.read.hit_rate"), 1)
    row["DRAM, MB"] = pair(metrics.get("dram.bytes"), 1, scale=1e6)
    if "accel_sim.cycles" in metrics:
        row["Error through Accel-Sim's format"] = f"{metrics['accel_sim.cycles'].error:+.1f}%"
    return row | {"H200 speed-up": pair(metrics.get("speed_up"), 2)}


def kernel_tables(kernels: Kernels) -> str:
    tables = []
    for section, group in product(SECTIONS, GROUPS):
        members = section.members(kernels, group)
        if rows := [kernel_row(name, members[name]) for name in sorted(members)]:
            body = table(list(rows[0]), (list(row.values()) for row in rows))
            tables.append(f"### {TITLES[section.key(group)]}\n\n{body}")
    return "\n\n".join(tables)


def replace_part(page: str, part: str, content: str, writer: str = "make validation") -> str:
    opening = f"<!-- `{writer}` writes the {part} from here -->"
    closing = f"<!-- to here: {part} -->"
    before, _, rest = page.partition(opening)
    if page.count(opening) != 1 or page.count(closing) != 1 or closing not in rest:
        raise ValidationError(f"the page must have the line {opening} once, and then {closing}")
    return f"{before}{opening}\n\n{content}\n\n{closing}{rest.partition(closing)[2]}"


def check_markers(page: str) -> None:
    for part in PARTS:
        page = replace_part(page, part, "")


def fill(page: str, kernels: Kernels, errors: Errors) -> str:
    images = "\n\n".join(f"![{plot.title}]({ASSETS}/{plot.name}.svg)" for plot in PLOTS)
    contents = [headline_tables(errors), images, kernel_tables(kernels)]
    for part, content in zip(PARTS, contents, strict=True):
        page = replace_part(page, part, content)
    return page
