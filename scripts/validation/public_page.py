"""The generated parts of docs/public-programs.md."""

from dataclasses import replace
from pathlib import Path

from validation.full_size_page import ON_RECORDED_GPU
from validation.headlines import GROUPS, figures_of
from validation.page import figure_cell, kernel_tables, replace_parts, table, verdict
from validation.runs import Kernels, ValidationError

WRITER = "scripts/validate_public.py"
PARTS = ["headlines", "launches"]
SUITES = {"rodinia": "Rodinia", "polybench": "PolyBench/GPU", "samples": "CUDA samples"}
MEAN_CYCLES = replace(ON_RECORDED_GPU[0], goal=6)


def suite_of(name: str) -> str:
    return name.partition("_")[0]


def check_name(trace: Path) -> None:
    words = trace.stem.split("_", 2)
    if len(words) < 3 or words[0] not in SUITES:
        raise ValidationError(
            f"{trace} must be named SUITE_PROGRAM_KERNEL.gtrace, "
            f"where SUITE is one of {', '.join(SUITES)}"
        )


def names_of(trace: Path) -> set[str]:
    """Its suite, its program as SUITE_PROGRAM, and its own name."""
    return {suite_of(trace.stem), "_".join(trace.stem.split("_")[:2]), trace.stem}


def suite_row(title: str, members: Kernels) -> list[str]:
    figures = figures_of(members, ON_RECORDED_GPU)
    cells = [figure_cell(headline, figures) for headline in ON_RECORDED_GPU]
    return [title, str(len(members)), *cells, verdict(MEAN_CYCLES, figures)]


def group_table(title: str, kernels: Kernels) -> str:
    rows = []
    for suite, suite_title in SUITES.items():
        if members := {name: each for name, each in kernels.items() if suite_of(name) == suite}:
            rows.append(suite_row(suite_title, members))
    heads = [title, "Launches", *(headline.title for headline in ON_RECORDED_GPU)]
    goal = f"Goal of {MEAN_CYCLES.goal:g}{MEAN_CYCLES.unit}, mean"
    return table([*heads, goal], [*rows, suite_row("**All**", kernels)])


def headline_tables(kernels: Kernels, untimed: list[str]) -> str:
    paragraphs = []
    for group, title in GROUPS.items():
        if members := {name: each for name, each in kernels.items() if each.group == group}:
            paragraphs.append(group_table(title, members))
    if untimed:
        names = ", ".join(f"`{name}`" for name in untimed)
        paragraphs.append(f"Left out, for an incomplete trace or no measured cycles: {names}.")
    return "\n\n".join(paragraphs)


def contents(kernels: Kernels, untimed: list[str]) -> list[str]:
    return [headline_tables(kernels, untimed), kernel_tables(kernels)]


def fill(page: str, kernels: Kernels, untimed: list[str]) -> str:
    return replace_parts(page, dict(zip(PARTS, contents(kernels, untimed), strict=True)), WRITER)
