"""The check of the docs must be able to fail."""

import tempfile
import unittest
from pathlib import Path

from check_docs import broken_links, check, lines_agree


class CheckDocsTest(unittest.TestCase):
    def test_counts_are_exact_and_times_may_drift(self) -> None:
        self.assertFalse(lines_agree("sectors 1,000", "sectors 1,001"))
        self.assertTrue(lines_agree("cycles  1,000  -1.2%", "cycles 1,050 +3.9%"))
        self.assertFalse(lines_agree("cycles 1,000", "cycles 1,200"))
        self.assertFalse(lines_agree("81% of reads hit", "<1% of reads hit"))

    def test_each_kind_of_fault_is_found_and_outputs_are_updated(self) -> None:
        page = Path(self.enterContext(tempfile.TemporaryDirectory())) / "lesson.md"
        page.write_text("**4 sectors**\n```console\n$ echo 14 sectors\n4 sectors\n$ false\n```\n")
        self.assertEqual(len(check(page, updates=False)), 3)
        page.write_text("**4 sectors**\n```console\n$ echo 4 sectors\n```\n")
        self.assertEqual(check(page, updates=True), [])
        self.assertEqual(check(page, updates=False), [])

    def test_a_link_needs_its_file_and_its_heading(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "other.md").write_text(
            "# The `suite.toml` file\n## Limits\n## Limits\n```sh\n# comment\n```\n"
        )
        page = folder / "page.md"
        page.write_text(
            "# What-if, again\n"
            "[a](other.md) [b](other.md#the-suitetoml-file) [`c`](other.md#limits-1)\n"
            "[d](#what-if-again) [e](https://example.com/a.md) `f[0](code)`\n"
            "```cpp\ng[0](code);\n```\n"
            "![h](gone.svg) [`i`](other.md#comment) [j](other.md#limits-2) [k](#limits)\n"
        )
        self.assertEqual(
            broken_links(page),
            [
                f"{page}: the link to gone.svg names no file",
                f"{page}: the link to other.md#comment names no heading",
                f"{page}: the link to other.md#limits-2 names no heading",
                f"{page}: the link to #limits names no heading",
            ],
        )


if __name__ == "__main__":
    unittest.main()
