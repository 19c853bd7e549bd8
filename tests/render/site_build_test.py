"""Builds the site of a small project, with each of the faults that must stop the build."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from page_case import BUILD

README = """# Project

## Documentation

| You want to | Start with |
|---|---|
| learn | [Lessons](docs/lessons/README.md) |

| Reference | Pages |
|---|---|
| All | [Guide](docs/guide.md) |
"""
GUIDE = r"""# Guide

## The L2's `size`

These:
- one

| a |
|---|
| `b\|c` |

3. A step:
   - inner
"""
FILES = {
    "README.md": README,
    "docs/lessons/README.md": "# Lessons\n\n| | |\n|---|---|\n| 1 | [First](01.md) |\n",
    "docs/lessons/01.md": "# First\n\n[A key](../guide.md#the-l2s-size), [a kernel](../k.cu)\n",
    "docs/guide.md": GUIDE,
    "docs/k.cu": "// ``` <b>\n",
    "site/gallery.md": "# Reports\n",
}


class SiteBuildTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in FILES.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        for name in ("site/mkdocs.yml", "site/site.css", "site/logo.svg"):
            (self.root / name).symlink_to(Path(name).resolve())
        (self.root / "build").mkdir()
        (self.root / "build/gpusim").symlink_to(BUILD / "gpusim")
        (self.root / "build/playground.html").touch()

    def build(self) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", "scripts/build_site.py", f"--root={self.root}"]
        return subprocess.run([*command, self.root / "build"], capture_output=True, text=True)

    def assert_refused(self, name: str, text: str, reason: str) -> None:
        (self.root / name).write_text(FILES.get(name, "") + text)
        done = self.build()
        self.assertEqual(done.returncode, 1)
        self.assertIn(reason, done.stderr)
        self.assertFalse((self.root / "build/site").exists())

    def test_markdown_reads_as_on_a_git_host(self) -> None:
        done = self.build()
        self.assertEqual(done.returncode, 0, done.stderr)
        guide = (self.root / "build/site/docs/guide.html").read_text()
        for markup in ('id="the-l2s-size"', "<li>one</li>", "<code>b|c</code>"):
            self.assertIn(markup, guide)
        self.assertRegex(guide, r'<ol start="3">\s*<li>A step:\s*<ul>')
        self.assertIn("// ``` &lt;b&gt;", (self.root / "build/site/docs/k.cu.html").read_text())

    def test_a_link_to_no_file(self) -> None:
        self.assert_refused("docs/guide.md", "\n[a](gone.cu)", "gone.cu names no file")

    def test_a_link_to_no_heading(self) -> None:
        self.assert_refused("docs/guide.md", "\n[a](../README.md#gone)", "#gone")

    def test_a_page_that_the_navigation_lacks(self) -> None:
        self.assert_refused("docs/new.md", "# New", "docs/new.md is not in the navigation")

    def test_a_report_that_cannot_be_made(self) -> None:
        commands = "```sh\ngpusim run gone.gtrace --html a.html\n```\n"
        self.assert_refused("site/gallery.md", commands, "gpusim: error")
