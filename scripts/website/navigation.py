"""The site's navigation, read from the tables of the README and of the lessons' index."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HOME = "README.md"
GALLERY = "site/gallery.md"
PLAYGROUND = "playground.html"
LESSONS = "docs/lessons/README.md"
PAGE_LINK = re.compile(r"\[([^\]]+)\]\(([^)#]+\.md)\)")


@dataclass
class Entry:
    """A page, by its path from the project's root, or else a section."""

    title: str
    path: str = ""
    children: list["Entry"] = field(default_factory=list)

    def paths(self) -> Iterator[str]:
        if self.path:
            yield self.path
        for child in self.children:
            yield from child.paths()

    def for_mkdocs(self) -> dict[str, object]:
        return {self.title: self.path or [child.for_mkdocs() for child in self.children]}


def rows_with_pages(text: str) -> Iterator[tuple[str, list[Entry]]]:
    """The first cell of each table row that links to pages, and those pages."""
    for line in text.splitlines():
        if line.startswith("|") and (links := PAGE_LINK.findall(line)):
            yield line.split("|")[1].strip(), [Entry(title, path) for title, path in links]


def lessons(root: Path) -> list[Entry]:
    return [
        Entry(f"{number}. {page.title}", str(Path(LESSONS).with_name(page.path)))
        for number, (page, *_) in rows_with_pages((root / LESSONS).read_text())
    ]


def audience(root: Path, pages: list[Entry]) -> Entry:
    """A section that is named after the page to start with."""
    first, *others = pages
    if first.path == LESSONS:
        others = [*lessons(root), *others]
    return Entry(first.title, children=[Entry("Start here", first.path), *others])


def navigation(root: Path) -> list[Entry]:
    tables = (root / HOME).read_text().partition("\n## Documentation\n")[2]
    audiences, _, reference = tables.partition("\n| Reference |")
    topics = [Entry(topic, children=pages) for topic, pages in rows_with_pages(reference)]
    return [
        Entry("Home", HOME),
        *(audience(root, pages) for _, pages in rows_with_pages(audiences)),
        Entry("Playground", PLAYGROUND),
        Entry("Example reports", GALLERY),
        Entry("Reference", children=topics),
    ]
