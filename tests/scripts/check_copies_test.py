"""The comparison of scripts/check_copies.py, on made-up times and on those of an H100.

Usage: check_copies_test.py GPUSIM [unittest's arguments]
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GPUSIM = sys.argv.pop(1)
CONFIG = """
[copy]
hand_over_latency = "0us"
to_device = { latency = "10us", queued_latency = "10us", bandwidth = "1GB/s" }
to_host = { latency = "10us", queued_latency = "10us", bandwidth = "1GB/s" }
"""
# 100 us for the first case, and three turns of 100 us for the second.
TRACE = """
memset 0x1000 512
synchronize
copy h2d 0x1000 90000 pinned
synchronize
copy h2d 0x1000 90000 pinned stream 1
copy d2h 0x1000 90000 pinned stream 1
copy h2d 0x100000 90000 pinned stream 2
copy d2h 0x100000 90000 pinned stream 2
"""


class CheckCopiesTest(unittest.TestCase):
    def check(
        self, copy_time: int, pipeline_time: int, trace: str = TRACE
    ) -> subprocess.CompletedProcess[str]:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "gpu.toml").write_text(CONFIG)
        (folder / "cases.gtrace").write_text(trace)
        (folder / "times.csv").write_text(
            "case,group,steps,bytes,microseconds\n"
            f"one,copy,1,90000,{copy_time}\ntwo,pipeline,4,360000,{pipeline_time}\n"
        )
        script = [sys.executable, "scripts/check_copies.py", "--no-gpu", "--gpusim", GPUSIM]
        return subprocess.run([*script, folder], capture_output=True, text=True)

    def test_each_group_has_its_tolerance(self) -> None:
        done = self.check(110, 345)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("one 100.00 110.00 -9.1% 10%", " ".join(done.stdout.split()))
        self.assertIn("two 300.00 345.00 -13.0% 15%", " ".join(done.stdout.split()))
        for times in ((115, 300), (100, 250)):
            done = self.check(*times)
            self.assertEqual((done.returncode, done.stdout.count("FAILS")), (1, 1))

    def test_a_trace_of_other_work_is_refused(self) -> None:
        for trace in (TRACE.replace(" pinned", ""), TRACE + "memset 0x1000 4\n"):
            done = self.check(100, 300, trace)
            self.assertEqual(done.returncode, 2)
            self.assertIn("check_copies.py: the trace", done.stderr)

    def test_the_preset_is_as_near_the_h100_as_the_manual_says(self) -> None:
        script = [sys.executable, "scripts/check_copies.py", "--no-gpu", "--gpusim", GPUSIM]
        done = subprocess.run(
            [*script, "--config", "h100", "kernels/copies/results/h100"],
            capture_output=True,
            text=True,
        )
        rows = re.findall(r"([-+][\d.]+)% +(\d+)%", done.stdout)
        copies = [abs(float(error)) for error, allowed in rows if allowed == "10"]
        pipelines = sorted(abs(float(error)) for error, allowed in rows if allowed == "15")
        self.assertEqual((len(copies), len(pipelines)), (20, 6), done.stderr)
        self.assertLess(max(copies), 3)
        self.assertLess(pipelines[-2], 8)
        self.assertLess(pipelines[-1], 16)


if __name__ == "__main__":
    unittest.main()
