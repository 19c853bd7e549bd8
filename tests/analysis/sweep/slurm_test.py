"""`gpusim sweep --slurm` on a real Slurm.

Usage: scripts/with_slurm.py --max-array-size 3 python3 slurm_test.py GPUSIM
"""

import os
import re
import subprocess
import unittest

from sweep_case import STUCK_TRACE, TRACE, SweepCase, rows_of

AWKWARD = 'it\'s $(touch ran) `touch ran` "%j" é'


def setUpModule() -> None:  # noqa: N802
    if "gpusim-slurm-" not in os.environ.get("SLURM_CONF", ""):
        raise RuntimeError("run this under scripts/with_slurm.py, not on a cluster of your own")


class SlurmTest(SweepCase):
    def test_rows_equal_the_single_runs_whatever_things_are_called(self) -> None:
        trace = f"{AWKWARD}\n#SBATCH --hold.txt"
        self.write(trace, TRACE)
        self.write("small.toml", "[sm]\ncount = 4\n")
        more = ["--config=small.toml", "--caches=cold"]
        words = ["--vary=shared.banks=32,33", "--vary=l2.size=160KiB,50MiB", *more]
        done = self.sweep(trace, *words, f"--store={AWKWARD}", "--slurm=run", "--csv=-")
        self.assertEqual(re.findall(r"in (\d) task", done.stderr), ["3", "1"])
        self.assertEqual(done.stdout, self.sweep(trace, *words, "--csv=-").stdout)
        rows = [row | {"trace": trace} for row in rows_of(done.stdout)]
        self.assert_rows_equal_single_runs(rows, ["shared.banks", "l2.size"], *more)
        self.assertEqual(len(list((self.folder / AWKWARD).glob("*/slurm/*.log"))), 4)
        self.assertFalse((self.folder / "ran").exists())

    def test_only_what_failed_is_resubmitted(self) -> None:
        self.write("stuck.txt", STUCK_TRACE)
        self.sweep("app.txt", "--set=sm.count=1")
        words = ["app.txt", "stuck.txt", "--vary=sm.count=1,2"]
        self.assertIn("1 done, 0 running, 0 queued", self.sweep(*words, "--slurm=status").stdout)
        submitted = self.sweep(*words, "--slurm=submit", "--sbatch=hold").stderr
        self.assertIn("3 runs in 3 tasks", submitted)
        self.assertIn("nothing to submit", self.sweep(*words, "--slurm=submit").stderr)
        self.assertIn("3 queued", self.sweep(*words, "--slurm=status").stdout)
        early = self.rows(*words, "--slurm=collect", output="--workload-csv", status=1)
        self.assertEqual([row["status"] for row in early], ["done"] + ["missing"] * 3)

        self.sweep(*words, "--slurm=cancel")
        status = self.sweep(*words, "--slurm=status", status=1).stdout
        self.assertIn("3 failed", status)
        self.assertIn("without its result", status)
        again = self.sweep(*words, "--slurm=resubmit", "--tasks=1").stderr
        self.assertIn("3 runs in 1 task", again)
        rows = self.rows(*words, "--slurm=run", output="--workload-csv", status=1)
        self.assertEqual([row["status"] for row in rows], ["done", "done", "failed", "failed"])
        self.assertIn("barrier", rows[2]["error"])
        self.assertIn("2 runs in", self.sweep(*words, "--slurm=resubmit", "--sbatch=hold").stderr)

    def test_a_job_that_waits_does_not_depend_on_its_study_file(self) -> None:
        self.write("study.toml", "traces = 'app.txt'\nsbatch = 'hold'\n[vary]\nsm.count = 3\n")
        (job,) = re.findall(r"job (\d+)", self.sweep("study.toml", "--slurm=submit").stderr)
        self.write("study.toml", "half edited")
        subprocess.run(["scontrol", "release", job], check=True)
        done = self.sweep("app.txt", "--set=sm.count=3", "--slurm=run")
        self.assertIn("nothing to submit", done.stderr)

    def test_a_refusal_is_passed_on_and_leaves_nothing_queued(self) -> None:
        done = self.sweep("app.txt", "--slurm=submit", "--sbatch=partition=absent", status=1)
        self.assertIn("invalid partition", done.stderr.lower())
        self.assertIn("1 not submitted", self.sweep("app.txt", "--slurm=status").stdout)
        done = self.sweep("app.txt", "--slurm=submit", "--store=a\\b", status=2)
        self.assertIn("backslash", done.stderr)


if __name__ == "__main__":
    unittest.main()
