"""What the tests of `gpusim sweep` share. The first argument of each is the program."""

import csv
import io
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GPUSIM = Path(sys.argv.pop(1)).resolve()
Row = dict[str, str]

# Two kernels: one that reads 128 KiB twice, and one with a conflict in 32 banks but not in 33.
TRACE = """\
kernel stream grid 8 block 128
repeat 2
  load 0x10000000 + 4*gid step 4096 repeat 32
end
kernel banks grid 4 block 128 shared 8KiB
load shared 128*lane repeat 64
"""
# Its warps wait at two barriers, neither of which can complete.
STUCK_TRACE = "kernel stuck block 64\nwarp 0\nbarrier 0\nwarp 1\nbarrier 1\n"


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


class SweepCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.write("app.txt", TRACE)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def gpusim(
        self, *words: str, status: int = 0, program: Path = GPUSIM
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [program, *words], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def sweep(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.gpusim("sweep", *words, status=status)

    def rows(self, *words: str, output: str = "--csv", status: int = 0) -> list[Row]:
        return rows_of(self.sweep(*words, output, "-", status=status).stdout)

    def assert_rows_equal_single_runs(self, rows: list[Row], keys: list[str], *more: str) -> None:
        """Compares the text of every cell that `gpusim run` writes."""
        self.assertTrue(rows)
        for trace, *values in {tuple(row[name] for name in ["trace", *keys]) for row in rows}:
            settings = [f"--set={key}={value}" for key, value in zip(keys, values, strict=True)]
            single = rows_of(self.gpusim("run", trace, *settings, *more, "--csv", "-").stdout)
            swept = [
                {column: row[column] for column in single[0]}
                for row in rows
                if [row[name] for name in ["trace", *keys]] == [trace, *values]
            ]
            self.assertEqual(swept, single)
