"""What a sweep keeps, and what it does again. Usage: store_test.py GPUSIM"""

import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from sweep_case import GPUSIM, STUCK_TRACE, TRACE, SweepCase, rows_of

SLOW_TRACE = str(Path("traces/h100/read_hashed.gtrace").resolve())


class StoreTest(SweepCase):
    def simulated(self, *words: str, program: Path = GPUSIM) -> int:
        log = self.gpusim("sweep", *words, program=program).stderr
        return int(log.split(" to simulate")[0].split()[-1])

    def start(self, *words: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [GPUSIM, "sweep", *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def other_build(self) -> Path:
        """A copy of the program that has another digest of the simulator's sources."""
        self.simulated("app.txt", "--store=probe")
        (build,) = (self.folder / "probe").iterdir()
        copy = Path(shutil.copy(GPUSIM, self.folder))
        copy.write_bytes(copy.read_bytes().replace(build.name.encode(), b"0" * len(build.name)))
        return copy

    def first_worker_of(self, process: subprocess.Popen[str]) -> int:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while not (workers := children.read_text().split()):
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        return int(workers[0])

    def test_sampled_and_exact_runs_are_kept_apart(self) -> None:
        self.write("study.toml", 'traces = "app.txt"\nsample = true\n')
        self.assertEqual(self.simulated("study.toml"), 1)
        self.assertEqual(self.simulated("app.txt", "--sample"), 0)
        self.assertEqual(self.simulated("app.txt"), 1)
        self.assertEqual(self.simulated("study.toml", "--exact"), 0)
        self.assertIn("time_us.low", self.rows("study.toml")[0])
        self.assertNotIn("time_us.low", self.rows("study.toml", "--exact")[0])
        self.sweep("app.txt", "--sample", "--exact", status=2)
        self.write("study.toml", 'traces = "app.txt"\nsample = "often"\n')
        self.assertIn("it takes true or false", self.sweep("study.toml", status=2).stderr)

    def test_only_what_could_differ_runs_again(self) -> None:
        words = ["app.txt", "--vary=l2.size=25MiB,50MiB"]
        self.assertEqual(self.simulated(*words), 2)
        self.assertEqual(self.simulated(*words, "--threads=1"), 0)
        self.assertEqual(self.simulated("app.txt", "--vary=l2.size=25600KiB,10MiB,10M"), 1)
        self.write("renamed/app.txt", TRACE)
        self.assertEqual(self.simulated("renamed/app.txt", "--variant=half:l2.size=25MiB"), 0)
        for change in ("--set=dram.timing.read=13ns", "--caches=cold", "--kernel=1"):
            self.assertEqual(self.simulated(*words, change), 2)
        self.write("app.txt", TRACE.replace("128*lane", "132*lane"))
        self.assertEqual(self.simulated(*words), 2)

    def test_a_changed_simulator_runs_its_points_again(self) -> None:
        self.assertEqual(self.simulated("app.txt"), 1)
        copy = Path(shutil.copy(GPUSIM, self.folder))
        self.assertEqual(self.simulated("app.txt", program=copy), 0)
        copy = self.other_build()
        done = self.gpusim("sweep", "app.txt", "--merge", program=copy, status=1)
        self.assertIn("other builds of gpusim", done.stderr)
        self.assertEqual(self.simulated("app.txt", program=copy), 1)

    def test_the_store_is_shown_pruned_and_cleared(self) -> None:
        other = self.other_build()
        self.simulated("app.txt", program=other)
        self.simulated("app.txt", "--vary=sm.count=1,2")
        self.assertRegex(self.gpusim("store").stdout, r"This build +2 runs, .*\nOthers +1 run,")
        # The user's own, though its folder is named as a build's is.
        notes = "cache/gpusim/sweep/12345678-1234-1234-1234-123456789abc/notes.txt"
        self.write(notes, "mine")

        self.assertRegex(self.gpusim("store", "prune").stdout, r"Removed +1 run,")
        self.assertEqual(self.simulated("app.txt", "--vary=sm.count=1,2"), 0)
        self.assertEqual(self.simulated("app.txt", program=other), 1)
        self.assertRegex(self.gpusim("store", "clear").stdout, r"Removed +3 runs,")
        self.assertEqual(list(self.folder.glob("cache/gpusim/sweep/*/*")), [self.folder / notes])
        self.assertIn("did you mean 'clear'", self.gpusim("store", "claer", status=2).stderr)
        self.assertIn("no store at", self.gpusim("store", "--store=absent", status=2).stderr)

    def test_a_store_of_the_first_release_is_shown_and_pruned(self) -> None:
        name = "0b4e1bd2-5f0a-5c53-9d6e-1f2a3b4c5d6e"
        self.write(f"old/{name}/{name}.result", f"{name}\n")
        shown = self.gpusim("store", "--store=old").stdout
        self.assertRegex(shown, r"This build +0 runs, .*\nOthers +1 run, 37 B")
        self.gpusim("store", "prune", "--store=old")
        self.assertEqual(list((self.folder / "old").iterdir()), [])

    def test_a_damaged_result_is_made_again(self) -> None:
        words = ["app.txt", "--vary=sm.count=1..3"]
        rows = self.rows(*words)
        cut, changed, _ = self.folder.glob("cache/**/*.result")
        cut.write_text(cut.read_text()[:200])
        changed.write_text(changed.read_text().replace('"metrics":[', '"metrics":[1'))
        self.assertEqual(self.simulated(*words), 2)
        self.assertEqual(self.rows(*words), rows)

    def test_a_cache_that_cannot_be_written_only_costs_the_keeping(self) -> None:
        self.write("cache", "a file in the way")
        done = self.sweep("app.txt", "--csv=-")
        self.assertIn("cannot keep finished runs", done.stderr)
        self.assertEqual(len(rows_of(done.stdout)), 2)

    def test_killed_part_way_it_resumes_and_writes_the_same_files(self) -> None:
        names = ["csv", "workload-csv", "json", "html"]
        words = ["app.txt", "--vary=sm.count=1..12", *(f"--{name}=out/{name}" for name in names)]
        (self.folder / "out").mkdir()
        self.sweep(*words, "--store=whole")
        expected = [self.read(f"out/{name}") for name in names]
        for ending, send in ((signal.SIGKILL, os.kill), (signal.SIGINT, os.killpg)):
            with self.subTest(ending):
                store = f"--store={ending.name}"
                process = self.start(*words, store, "--threads=1", "--verbose")
                assert process.stderr
                next(line for line in process.stderr if "3 of 12" in line)
                send(process.pid, ending)
                process.wait()
                self.assertLessEqual(self.simulated(*words, store), 9)
                self.assertEqual([self.read(f"out/{name}") for name in names], expected)

    def test_no_worker_outlives_a_killed_sweep(self) -> None:
        process = self.start(SLOW_TRACE, "--threads=1", "--csv=out.csv")
        self.first_worker_of(process)
        process.kill()
        # The worker holds the pipe too, so this ends only once it has gone.
        process.communicate()
        self.assertEqual(list(self.folder.glob("cache/**/*.result")), [])
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"app.txt", "cache"})

    def test_runs_go_side_by_side_while_the_sweep_has_one_thread(self) -> None:
        """A child that is forked beside a second thread may inherit a held lock, and hang."""
        process = self.start(SLOW_TRACE, "app.txt", "--vary=sm.count=130..132", "--threads=3")
        threads = Path(f"/proc/{process.pid}/task")
        children = threads / str(process.pid) / "children"
        self.first_worker_of(process)
        while len(workers := children.read_text().split()) < 3:
            self.assertEqual(len(list(threads.iterdir())), 1)
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        self.assertEqual((len(workers), len(list(threads.iterdir()))), (3, 1))

        # The place of a run that ends is taken by another, though the first two never end.
        for worker in workers[:2]:
            os.kill(int(worker), signal.SIGSTOP)
        os.kill(int(workers[2]), signal.SIGKILL)
        while len(list(self.folder.glob("cache/**/*.result"))) < 3:
            self.assertLessEqual(len(children.read_text().split()), 3)
            self.assertEqual(len(list(threads.iterdir())), 1)
            self.assertIsNone(process.poll())
            time.sleep(0.002)

    def test_a_run_that_dies_loses_nothing_else(self) -> None:
        process = self.start("app.txt", SLOW_TRACE, "--threads=1", "--csv=out.csv")
        os.kill(self.first_worker_of(process), signal.SIGKILL)
        _, log = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertIn("read_hashed failed: its process was ended by signal 9", log)
        self.assert_rows_equal_single_runs(rows_of(self.read("out.csv")), [])

    def test_a_run_that_fails_is_reported_and_tried_again(self) -> None:
        self.write("stuck.txt", STUCK_TRACE)
        words = ["stuck.txt", "app.txt", "--vary=sm.count=2,4", "--html=page.html"]
        rows = self.rows(*words, output="--workload-csv", status=1)
        self.assertEqual([row["status"] for row in rows], ["failed", "failed", "done", "done"])
        self.assertIn("barrier", rows[0]["error"])
        self.assertEqual(rows[0]["cycles"], "")
        log = self.sweep(*words, status=1).stderr
        self.assertIn("2 to simulate", log)
        self.assertIn("stuck at sm.count=4 failed", log)

    def test_shards_merge_into_the_whole(self) -> None:
        words = ["app.txt", "--vary=sm.count=1..5"]
        whole = self.rows(*words)
        shares = [self.rows(*words, f"--shard={n}/3", f"--store=store{n}") for n in (1, 2, 3)]
        counts = [[row["sm.count"] for row in share[::2]] for share in shares]
        self.assertEqual(counts, [["1", "4"], ["2", "5"], ["3"]])
        merge = [*words, "--merge", "--store=store1", "--store=store2"]
        self.assertIn("app at sm.count=3 has no result", self.sweep(*merge, status=1).stderr)
        self.assertEqual(self.rows(*merge, "--store=store3"), whole)


if __name__ == "__main__":
    unittest.main()
