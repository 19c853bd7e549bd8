#!/usr/bin/env python3
"""Runs the commands in the lessons and the README, and checks or updates what they quote.

It also checks the relative links, and their anchors, in every Markdown file.

In a lesson, or another page under docs/:
- a console block holds commands, each after "$ ", and all that they print;
- <!-- picture: COMMAND --> is followed by the image that COMMAND --svg draws;
- a figure in bold must appear in the output of one of the page's commands.
Counts must match exactly. A line that depends on timing may drift a little with the model.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from whole_files import write_whole

ROOT = Path(__file__).resolve().parent.parent
CONSOLE_BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.M | re.S)
SHELL_BLOCK = re.compile(r"(?<=^```sh\n).*?(?=^```$)", re.M | re.S)
PICTURE = re.compile(r"<!-- picture: (.*?) -->\n!\[.*?\]\((.*?)\)")
BOLD_FIGURE = re.compile(r"\*\*(\d[^*]*)\*\*")
TIMED_LINE = re.compile(r"cycles|saves|dram\.|hit|beside|dirty|\d [um]s\b")
FIGURE = re.compile(r"([-+]?[<>]?\d[\d,]*(?:\.\d+)?%?)")
FENCED_BLOCK = re.compile(r"^ *```.*?^ *```$", re.M | re.S)
CODE_SPAN = re.compile(r"`[^`\n]*`")
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.*)", re.M)
SOURCE_FOLDERS = ("docs", "examples", "kernels", "src", "tests")
# `make studies` runs the pages whose commands take minutes.
QUICK_PAGES = ("running", "bottlenecks", "advice", "config", "energy", "roofline")
MOST_DRIFT = 0.15
MOST_DRIFT_IN_POINTS = 15


def has_drifted(quoted: str, printed: str) -> bool:
    before, now = (float(re.sub("[<>,%]", "", figure)) for figure in (quoted, printed))
    if "%" in quoted + printed:
        return abs(now - before) > MOST_DRIFT_IN_POINTS
    return abs(now - before) > MOST_DRIFT * abs(before)


def lines_agree(quoted: str, printed: str) -> bool:
    if not TIMED_LINE.search(quoted):
        return quoted.split() == printed.split()
    before, now = (FIGURE.split(" ".join(line.split())) for line in (quoted, printed))
    return before[::2] == now[::2] and not any(map(has_drifted, before[1::2], now[1::2]))


def outputs_agree(quoted: str, printed: str) -> bool:
    before, now = quoted.splitlines(), printed.splitlines()
    return len(before) == len(now) and all(map(lines_agree, before, now))


@dataclass
class Page:
    """One page's commands, run in a scratch folder that looks like the project's root."""

    path: Path
    folder: Path
    updates: bool
    faults: list[str] = field(default_factory=list)
    printed: str = ""

    def run(self, command: str, allowed_statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            ["bash", "-c", command], cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode not in allowed_statuses or "gpusim: error" in done.stderr:
            self.faults.append(f"$ {command}\nfailed with status {done.returncode}: {done.stderr}")
        return done.stdout

    def replay(self, block: re.Match[str]) -> str:
        transcript = ""
        for entry in re.split(r"^\$ ", block[0], flags=re.M)[1:]:
            command, quoted = entry.split("\n", 1)
            printed = self.run(command)
            if not self.updates and not outputs_agree(quoted, printed):
                self.faults.append(f"$ {command}\nquotes\n{quoted}but prints\n{printed}")
            transcript += f"$ {command}\n{printed}"
            self.printed += printed
        return transcript

    def check_lesson(self) -> None:
        text = self.path.read_text()
        replayed = CONSOLE_BLOCK.sub(self.replay, text)
        if self.updates:
            write_whole(self.path, replayed)
        for command, name in PICTURE.findall(text):
            picture, drawn = self.path.parent / name, self.run(f"{command} --svg -")
            if self.updates:
                write_whole(picture, drawn)
            elif not picture.exists() or picture.read_text() != drawn:
                self.faults.append(f"{name} is out of date")
        for figure in BOLD_FIGURE.findall(text):
            if not re.search(rf"(?<![\d.]){re.escape(figure)}(?!\d)", self.printed):
                self.faults.append(f"no command prints '{figure}'")

    def check_examples(self) -> None:
        """Gives the README's commands the files that they speak of."""
        for suffix in ("gtrace", "h100.csv"):
            (self.folder / f"app.{suffix}").write_bytes(
                (ROOT / f"traces/h100/latency_l1.{suffix}").read_bytes()
            )
        (self.folder / "kernel.cu").write_text("__global__ void k(float* a) { a[threadIdx.x]++; }")
        self.run("gpusim convert app.gtrace --to accel-sim -o converted && mv converted/* .")
        for block in SHELL_BLOCK.findall(self.path.read_text()):
            for line in block.replace("\\\n", " ").splitlines():
                if re.search(r"#.*needs (a GPU|nvcc(?! or))", line):
                    print(f"not run: {line}")
                elif line.startswith("gpusim "):
                    # Whether the model is within tolerance is for other tests to say.
                    self.run(line, (0, 1) if line.startswith("gpusim validate") else (0,))


def check(path: Path, updates: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        page = Page(path, Path(folder), updates)
        for name in ("configs", "docs", "examples", "kernels", "studies", "tests", "traces"):
            (page.folder / name).symlink_to(ROOT / name)
        if path.parent == ROOT:
            page.check_examples()
        else:
            page.check_lesson()
    return [f"{path.name}: {fault}" for fault in page.faults]


def prose(path: Path) -> str:
    return FENCED_BLOCK.sub("", path.read_text())


def anchors(path: Path) -> set[str]:
    """The anchors that GitHub gives a page's headings. It numbers those that repeat."""
    names = Counter(
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(prose(path))
    )
    return {*names, *(f"{name}-{n}" for name, count in names.items() for n in range(1, count))}


def broken_links(path: Path) -> list[str]:
    faults = []
    for link in RELATIVE_LINK.findall(CODE_SPAN.sub("", prose(path))):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        if not target.exists():
            faults.append(f"{path}: the link to {link} names no file")
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            faults.append(f"{path}: the link to {link} names no heading")
    return faults


def markdown_files() -> list[Path]:
    nested = (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*.md"))
    return sorted([*ROOT.glob("*.md"), *nested])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpusim", type=Path, help="the program")
    parser.add_argument("pages", type=Path, nargs="*", help="by default, all of them")
    parser.add_argument("--update", action="store_true", help="rewrite the outputs and pictures")
    arguments = parser.parse_intermixed_args()
    os.environ["PATH"] = f"{arguments.gpusim.resolve().parent}{os.pathsep}{os.environ['PATH']}"
    lessons = sorted(ROOT.glob("docs/lessons/*.md"))
    guides = [ROOT / f"docs/{name}.md" for name in QUICK_PAGES]
    pages = arguments.pages or [ROOT / "README.md", *guides, *lessons]
    with ThreadPoolExecutor(max_workers=2) as pool:
        results = pool.map(lambda page: check(page.resolve(), arguments.update), pages)
        faults = [fault for result in results for fault in result]
    links = [fault for page in arguments.pages or markdown_files() for fault in broken_links(page)]
    for fault in links + faults:
        print(fault, file=sys.stderr)
    if faults and not arguments.update:
        print("If the change is meant, run `make docs` and read the pages again.", file=sys.stderr)
    return 1 if links or faults else 0


if __name__ == "__main__":
    sys.exit(main())
