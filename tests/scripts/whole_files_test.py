"""What the scripts write replaces an older file only once it is whole."""

import resource
import tempfile
import unittest
from pathlib import Path

from whole_files import write_whole


class WriteWholeTest(unittest.TestCase):
    def test_a_write_that_fails_midway_leaves_only_the_older_file(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        path = folder / "counters.csv"
        write_whole(path, "older é")

        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            with self.assertRaises(OSError):
                write_whole(path, bytes(1000))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

        self.assertEqual(list(folder.iterdir()), [path])
        self.assertEqual(path.read_text(encoding="utf-8"), "older é")


if __name__ == "__main__":
    unittest.main()
