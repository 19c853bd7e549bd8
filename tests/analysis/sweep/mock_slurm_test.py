"""`gpusim sweep --slurm` where one real node cannot go: other clusters, and a busy controller.

Usage: python3 mock_slurm_test.py GPUSIM
"""

import json
import shlex
import sys
import unittest
from pathlib import Path

from sweep_case import SweepCase

STUDY = ["tiny.txt", "--vary=sm.count=1..4"]


class MockSlurmTest(SweepCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("tiny.txt", "load 0\n")
        mock = Path(__file__).with_name("mock_slurm.py").resolve()
        for command in ["sbatch", "squeue", "scontrol", "scancel"]:
            words = [sys.executable, "-SB", str(mock), str(self.folder / "state.json"), command]
            self.write(f"bin/{command}", f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            (self.folder / "bin" / command).chmod(0o755)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{self.environment['PATH']}"
        self.write("state.json", '{"calls": [], "tasks": [], "jobs": 0}')
        self.change(timeouts=0, runs_tasks=False)

    def change(self, **values: int) -> None:
        self.write("state.json", json.dumps(json.loads(self.read("state.json")) | values))

    def arrays(self) -> list[str]:
        calls = json.loads(self.read("state.json"))["calls"]
        return [word for call in calls for word in call if word.startswith("--array=")]

    def tally(self, status: int = 0) -> str:
        return self.sweep(*STUDY, "--slurm=status", status=status).stdout

    def test_the_tasks_of_a_sampled_study_store_sampled_runs(self) -> None:
        self.change(runs_tasks=True)
        self.sweep(*STUDY, "--sample", "--slurm=run")
        self.assertIn("4 done", self.sweep(*STUDY, "--sample", "--slurm=status").stdout)
        self.assertIn("0 done", self.tally())

    def test_tasks_are_followed_and_cancelled_on_the_cluster_that_took_them(self) -> None:
        done = self.sweep(*STUDY, "--slurm=submit", "--sbatch=-Mfar")
        self.assertIn("job 2 on far", done.stderr)
        self.assertEqual(self.arrays(), ["--array=0-1", "--array=0-1"])
        self.assertIn("4 queued", self.tally())
        self.sweep(*STUDY, "--slurm=cancel")
        self.assertIn("task 1_0 on far ended as CANCELLED", self.tally(status=1))

    def test_the_users_variables_hide_no_task(self) -> None:
        self.sweep(*STUDY, "--slurm=submit")
        self.environment |= {"SQUEUE_PARTITION": "a", "SCANCEL_NAME": "b", "SLURM_CLUSTERS": "far"}
        self.assertIn("4 queued", self.tally())
        self.sweep(*STUDY, "--slurm=cancel")
        self.assertIn("4 failed", self.tally(status=1))

    def test_a_throttle_holds_for_the_whole_sweep(self) -> None:
        self.sweep(*STUDY, "--slurm=submit", "--sbatch=array=0-99%2")
        self.environment["SBATCH_ARRAY_INX"] = "0-9%1"
        self.sweep("tiny.txt", "--slurm=submit")
        self.assertEqual(self.arrays(), ["--array=0-2%2", "--array=0-0%1"])
        self.assertIn("4 queued", self.tally())

    def test_options_that_would_lose_the_job_are_refused(self) -> None:
        for option in ["array=1-5", "wait", "-Q", "wrap=true"]:
            done = self.sweep(*STUDY, "--slurm=submit", f"--sbatch={option}", status=2)
            self.assertIn("cannot go to sbatch", done.stderr)
        self.assertEqual(self.arrays(), [])

    def test_a_run_outlasts_timeouts(self) -> None:
        self.change(timeouts=4, runs_tasks=True)
        done = self.sweep(*STUDY, "--slurm=run")
        self.assertIn("Socket timed out", done.stderr)
        self.assertIn("4 done", done.stderr)


if __name__ == "__main__":
    unittest.main()
