"""Gathers the pages and all that they link to in one folder, as Markdown that MkDocs reads."""

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from check_docs import CODE_SPAN, FENCED_BLOCK, RELATIVE_LINK
from website import SiteError
from website.navigation import GALLERY, HOME, LESSONS, PLAYGROUND

PICTURES = (".png", ".svg")
LANGUAGES = {
    ".cpp": "cpp",
    ".hpp": "cpp",
    ".cu": "cuda",
    ".py": "python",
    ".sh": "sh",
    ".toml": "toml",
}
CODE_OR_LINK = re.compile(f"{CODE_SPAN.pattern}|{RELATIVE_LINK.pattern}")
# A git host starts a list right after a paragraph's line; Python-Markdown needs an empty one.
LIST_AFTER_TEXT = re.compile(r"^(?![-| ]|\d+\. )(.+\n)(?=- |1\. )", re.M)
# It also needs four spaces before an inner list.
INNER_ITEM = re.compile(r"^ {2,3}(?=- )", re.M)
PICTURE_LINE = re.compile(r"^!\[.*\]\((.*)\)$", re.M)
TABLE_ROW = re.compile(r"^\|.*", re.M)


def outside_code(text: str, change: Callable[[str], str]) -> str:
    pieces = re.split(f"({FENCED_BLOCK.pattern})", text, flags=FENCED_BLOCK.flags)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def in_mkdocs_dialect(prose: str) -> str:
    def with_bare_bars(row: re.Match[str]) -> str:
        return CODE_SPAN.sub(lambda code: code[0].replace(r"\|", "|"), row[0])

    prose = LIST_AFTER_TEXT.sub(r"\1\n", TABLE_ROW.sub(with_bare_bars, prose))
    prose = INNER_ITEM.sub(" " * 4, prose)
    # As on a git host, a picture opens at full size, which a phone needs.
    prose = PICTURE_LINE.sub(r"[\g<0>](\1)", prose)
    return prose.replace("<details>", '<details class="question" markdown="1">\n')


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}\n"


def listing(file: Path) -> str:
    """A browser would save a source file rather than show it, so each gets a page."""
    if file.suffix != ".ipynb":
        return fenced(file.read_text(), LANGUAGES.get(file.suffix, "text"))
    parts = []
    for cell in json.loads(file.read_text())["cells"]:
        source = "".join(cell["source"])
        is_code = cell["cell_type"] == "code"
        parts.append(fenced(source, "python") if is_code else re.sub("(?m)^#", "##", source))
    return "\n\n".join(parts)


def with_pointers(path: str, text: str) -> str:
    """Adds the links to what only the site has."""

    def link(words: str, target: str) -> str:
        return f"[{words}]({os.path.relpath(target, Path(path).parent)})"

    playground = link("playground", PLAYGROUND)
    if path == HOME:
        heading = r"# .*"
        tip = (
            f"With nothing to install: the {link('lessons', LESSONS)}, the {playground} and "
            f"{link('example reports', GALLERY)}."
        )
    else:
        heading = r"# .*" if Path(path).parent == Path(LESSONS).parent else "## The playground"
        tip = f"Try an access of your own in the {playground}, which runs in your browser."
    # After the first paragraph, which the search shows.
    opening = rf"(?m)^{heading}\n\n(?:.+\n)+"
    return re.sub(opening, rf'\g<0>\n!!! tip ""\n    {tip}\n', text, count=1)


class Gatherer:
    """Files keep their paths from the project's root, so that relative links hold."""

    def __init__(self, root: Path, folder: Path, pages: list[str]) -> None:
        self._root = root
        self._folder = folder
        self._pages = pages
        self._faults: list[str] = []

    def gather(self) -> None:
        for page in sorted((self._root / "docs").rglob("*.md")):
            self._require_listed(str(page.relative_to(self._root)))
        for path in self._pages:
            if not (self._root / path).is_file():
                raise SiteError(f"the navigation has {path}, which is no file")
            self._write(
                path, with_pointers(path, self._adapted(path, (self._root / path).read_text()))
            )
        if self._faults:
            raise SiteError("\n".join(dict.fromkeys(self._faults)))

    def copy(self, path: str) -> None:
        shutil.copyfile(self._root / path, self._place_for(path))

    def _place_for(self, path: str) -> Path:
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self._folder / path

    def _write(self, path: str, text: str) -> None:
        self._place_for(path).write_text(text)

    def _require_listed(self, path: str) -> None:
        if path not in self._pages:
            self._faults.append(f"{path} is not in the navigation: add it to a table of {HOME}")

    def _adapted(self, path: str, text: str) -> str:
        def relinked(found: re.Match[str]) -> str:
            return f"]({self._followed(path, found[1])})" if found[1] else found[0]

        return outside_code(
            text, lambda prose: CODE_OR_LINK.sub(relinked, in_mkdocs_dialect(prose))
        )

    def _followed(self, page: str, link: str) -> str:
        """Brings in what the link names, and returns the link as the site needs it."""
        name = link.partition("#")[0]
        target = os.path.normpath(Path(page).parent / name)
        if not name or target.endswith(".html"):
            return link
        if target.startswith(("..", "/")) or not (self._root / target).is_file():
            self._faults.append(f"{page}: the link to {link} names no file of the project")
        elif target.endswith(".md"):
            self._require_listed(target)
        elif target.endswith(PICTURES):
            self.copy(target)
        else:
            self._add_listing(target)
            return f"{name}.md"
        return link

    def _add_listing(self, path: str) -> None:
        if (self._folder / path).exists():
            return
        self.copy(path)
        name = Path(path).name
        body = listing(self._root / path)
        self._write(
            f"{path}.md",
            f'# {name}\n\n`{path}` &middot; <a href="{name}" download>Download</a>\n\n'
            + (self._adapted(path, body) if path.endswith(".ipynb") else body),
        )
