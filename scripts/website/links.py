"""Checks the links of the finished site. MkDocs before 1.6 does not check anchors."""

import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Document(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors = {""}
        self.links: set[str] = set()
        self.feed(path.read_text())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.anchors.add(value)
            elif value and name in ("href", "src"):
                self.links.add(value)


def broken_links(site: Path) -> list[str]:
    documents = {path: Document(path) for path in sorted(site.rglob("*.html"))}

    def resolves(page: Path, link: str) -> bool:
        url = urlsplit(link)
        target = Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page
        target = target / "index.html" if target.is_dir() else target
        if target in documents:
            return unquote(url.fragment) in documents[target].anchors
        return target.is_relative_to(site) and target.is_file()

    return [
        f"{page.relative_to(site)}: the link to {link} leads nowhere"
        for page, document in documents.items()
        for link in sorted(document.links)
        if not urlsplit(link).scheme and not resolves(page, link)
    ]
