"""The generated parts of the page. Whatever is outside their markers is left as it is."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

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


def verdict(headline: Headline, figures: dict[str, float]) -> str:
    if headline.key not in figures:
        return ABSENT
    return "met" if figures[headline.key] <= headline.goal else "**missed**"


def headline_row(headline: Headline, errors: Errors) -> list[str]:
    cells = [figure_cell(headline, errors[group]) for group in GROUPS]
    goal = f"{headline.goal:g}{headline.unit}"
    return [headline.title, *cells, goal, verdict(headline, errors["held-out"])]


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
    if "speed_up" in metrics:
        row["H200 speed-up"] = pair(metrics["speed_up"], 2)
    return row


def kernel_tables(kernels: Kernels) -> str:
    tables = []
    for section, group in product(SECTIONS, GROUPS):
        members = section.members(kernels, group)
        if rows := [kernel_row(name, members[name]) for name in sorted(members)]:
            heads = max((list(row) for row in rows), key=len)
            body = table(heads, ([row.get(head, ABSENT) for head in heads] for row in rows))
            tables.append(f"### {TITLES[section.key(group)]}\n\n{body}")
    return "\n\n".join(tables)


def replace_part(page: str, part: str, content: str, writer: str = "make validation") -> str:
    opening = f"<!-- `{writer}` writes the {part} from here -->"
    closing = f"<!-- to here: {part} -->"
    before, _, rest = page.partition(opening)
    if page.count(opening) != 1 or page.count(closing) != 1 or closing not in rest:
        raise ValidationError(f"the page must have the line {opening} once, and then {closing}")
    return f"{before}{opening}\n\n{content}\n\n{closing}{rest.partition(closing)[2]}"


def replace_parts(page: str, contents: dict[str, str], writer: str = "make validation") -> str:
    for part, content in contents.items():
        page = replace_part(page, part, content, writer)
    return page


def read(path: Path, parts: Sequence[str], writer: str = "make validation") -> str:
    """Refuses a page that lacks the markers of any of these parts."""
    page = path.read_text(encoding="utf-8-sig")
    try:
        replace_parts(page, dict.fromkeys(parts, ""), writer)
    except ValidationError as error:
        raise ValidationError(f"{path}: {error}") from error
    return page


def fill(page: str, kernels: Kernels, errors: Errors) -> str:
    images = "\n\n".join(f"![{plot.title}]({ASSETS}/{plot.name}.svg)" for plot in PLOTS)
    contents = [headline_tables(errors), images, kernel_tables(kernels)]
    return replace_parts(page, dict(zip(PARTS, contents, strict=True)))
