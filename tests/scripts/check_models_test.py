"""The comparison of scripts/check_models.py, on a made-up model. The argument is a gpusim."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GPUSIM = sys.argv.pop(1)
# The kernel reads 100 sectors from DRAM, and the copy takes 1,000 us.
TRACE = """
copy h2d 0x40000000 990000 pinned
kernel reader grid=25 block=32
{note}
load global 0x1000 stride 4
"""
LINK = ["copy.to_device.latency=10us", "copy.to_device.bandwidth=1GB/s"]
COUNTERS = (
    "dram__bytes_read.sum,dram__bytes_write.sum,"
    "lts__t_sectors_srcunit_tex_op_read.sum,lts__t_sectors_srcunit_tex_op_write.sum\n"
    "byte,byte,sector,sector\n"
)


class CheckModelsTest(unittest.TestCase):
    def check(
        self, microseconds: int, *launches: str, note: str = ""
    ) -> subprocess.CompletedProcess[str]:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "resnet50.gtrace").write_text(TRACE.format(note=note))
        (folder / "resnet50.h100.csv").write_text(COUNTERS + "\n".join(launches))
        steps = ["0,0,0,0", launches[0], "9999,9999,999,999"]  # Only the median counts.
        (folder / "resnet50.h100.step.csv").write_text(COUNTERS + "\n".join(steps))
        (folder / "resnet50.h100.time.csv").write_text(f"median_us\n{microseconds}\n")
        command = [sys.executable, "-B", "scripts/check_models.py", "resnet50", "--steps=compare"]
        command += [f"--gpusim={GPUSIM}", f"--results={folder}", f"--traces={folder}"]
        command += [f"--set={setting}" for setting in LINK]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_each_figure_has_its_tolerance(self) -> None:
        done = self.check(1080, "3000,100,100,4")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"DRAM.* \+3\.2% \| 5%, met.*\n.*L2.* -3\.8% \| 5%, met")
        for microseconds, launch, title in (
            (1100, "3200,0,100,0", "Time"),
            (1000, "3200,200,100,0", "DRAM"),
            (1000, "3200,0,100,6", "L2"),
        ):
            done = self.check(microseconds, launch)
            self.assertEqual((done.returncode, done.stdout.count("missed")), (1, 1))
            self.assertRegex(done.stdout, f"{title}.*missed")

    def test_a_trace_that_lacks_work_is_refused(self) -> None:
        for done, message in (
            (self.check(1000, "3200,0,100,0", "0,0,0,0"), "has 1 kernels; 2 were profiled"),
            (self.check(1000, "3200,0,100,0", note='note incomplete "lost"'), "are incomplete"),
        ):
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(message, done.stderr)


if __name__ == "__main__":
    unittest.main()
