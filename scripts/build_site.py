#!/usr/bin/env python3
"""Builds the manual, the lessons, the playground and example reports as one site, with MkDocs.

It fails on a broken link or anchor, and on a page under docs/ that the navigation lacks.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from check_docs import ROOT
from website import SiteError
from website.gallery import write_reports
from website.links import broken_links
from website.navigation import GALLERY, PLAYGROUND, Entry, navigation
from website.pages import Gatherer


def run_mkdocs(root: Path, pages: Path, entries: list[Entry], site: Path) -> None:
    if shutil.which("mkdocs") is None:
        raise SiteError("put mkdocs on the PATH, with its theme mkdocs-material")
    config = pages.with_name("mkdocs.yml")
    # JSON is YAML too.
    nav = json.dumps([entry.for_mkdocs() for entry in entries], ensure_ascii=False)
    config.write_text(
        f"{(root / 'site/mkdocs.yml').read_text()}docs_dir: {pages.name}\nnav: {nav}\n"
    )
    command = ["mkdocs", "build", "--strict", f"--config-file={config}", f"--site-dir={site}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise SiteError(done.stdout + done.stderr)
    # These need the site's address, which is not known here.
    for name in ("404.html", "sitemap.xml", "sitemap.xml.gz"):
        (site / name).unlink(missing_ok=True)


def build_site(root: Path, build: Path) -> None:
    """The last site is replaced only by a sound one."""
    entries = navigation(root)
    listed = [path for entry in entries for path in entry.paths() if path.endswith(".md")]
    with tempfile.TemporaryDirectory() as scratch:
        pages, site = Path(scratch, "pages"), Path(scratch, "site")
        gatherer = Gatherer(root, pages, listed)
        gatherer.gather()
        gatherer.copy("site/site.css")
        gatherer.copy("site/logo.svg")
        shutil.copy(build / PLAYGROUND, pages)
        write_reports(root, build / "gpusim", (pages / GALLERY).parent)
        run_mkdocs(root, pages, entries, site)
        if faults := broken_links(site):
            raise SiteError("\n".join(faults))
        shutil.rmtree(build / "site", ignore_errors=True)
        shutil.copytree(site, build / "site")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help=f"has gpusim and {PLAYGROUND}, and gets site/")
    parser.add_argument("--root", type=Path, default=ROOT, help="the project's sources")
    arguments = parser.parse_args()
    try:
        build_site(arguments.root.resolve(), arguments.build.resolve())
    except (SiteError, OSError) as error:
        print(f"gpusim: the site is not built:\n{error}", file=sys.stderr)
        return 1
    print(f"To read it: python3 -m http.server --bind localhost -d {arguments.build / 'site'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
