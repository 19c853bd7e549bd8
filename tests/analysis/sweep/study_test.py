"""Asking a question of `gpusim sweep`, and its answers. Usage: study_test.py GPUSIM"""

import json
import math
import unittest
from pathlib import Path
from xml.etree import ElementTree

from sweep_case import TRACE, SweepCase

STUDY = """\
title = "Banks"
traces = ["../traces/*.txt"]
kernels = ["banks"]
config = "small.toml"
baseline = ["shared.banks=16", "1.5x"]

[set]
l2.size = 25MiB

[vary]
shared.banks = ["16..32:x2", 33]

[variants."1.5x"]
sm.count = 6
"""


class PointsTest(SweepCase):
    def points(self, *words: str) -> list[str]:
        lines = self.sweep("app.txt", *words, "--dry-run").stdout.splitlines()
        return [line.removeprefix("app at ") for line in lines]

    def test_ranges(self) -> None:
        for key, typed, values in [
            ("sm.count", "1..3", "1 2 3"),
            ("sm.count", "1..2, 2..9:x2, 132", "1 2 4 8 132"),
            ("sm.count", "10..30:*1.5", "10 15 23"),
            ("l2.size", "5MiB..11MiB:2.5MiB", "5MiB 7.5MiB 10MiB"),
            ("l1.size", "512KiB..2MiB:x2", "512KiB 1MiB 2MiB"),
            ("l2.dirty_share", "0.1..0.3:0.1", "0.1 0.2 0.3"),
            ("dram.clock", "1.1GHz..1.3GHz:100MHz", "1.1GHz 1.2GHz 1.3GHz"),
        ]:
            with self.subTest(typed):
                expected = [f"{key}={value}" for value in values.split()]
                self.assertEqual(self.points("--vary", f"{key}={typed}"), expected)

    def test_variants_cross_with_keys(self) -> None:
        self.assertEqual(
            self.points("--vary=sm.count=2,4", "--variant=next:config=h200,l1.enabled=off"),
            [f"{name}, sm.count={count}" for name in ("baseline", "next") for count in (2, 4)],
        )

    def test_mistakes_are_refused_before_any_work(self) -> None:
        for words, message in [
            ("--vary l2.sise=1MiB", "'l2.size'"),
            ("--vary sm.count=2,2O", "sm.count cannot be '2O'"),
            ("--vary sm.count=2,", "sm.count cannot be ''"),
            ("--vary sm.count", "--vary takes KEY=A,B,C"),
            ("--vary sm.count=2 --vary sm.count=4", "sm.count is varied twice"),
            ("--set l2.partitions=2 --vary l2.slices=8,7", "at l2.slices=7: l2.slices = 7 does"),
            ("--vary shared.size=64KiB,4KiB", "shared.size=4KiB: app.txt: a block of kernel"),
            ("--vary l2.size=5MiB..10MiB", "needs a step"),
            ("--vary l2.size=5MiB..10MiB:1", "over 20,000 values"),
            ("--vary sm.count=8..4", "smaller end"),
            ("--vary sm.count=4..8:0", "above 0"),
            ("--vary sm.count=4..8:x1", "above 1"),
            ("--vary l1.enabled=false..true", "true or false"),
            ("--vary sm.count=1..200 --vary shared.banks=1..200", "over 20,000 points"),
            ("--vary config=h100,h20", "'h200'"),
            ("--vary sm.count=2 --variant a:sm.count=4", "both varied and set"),
            ("--variant sm.count=4", "--variant takes NAME:"),
            ("--vary sm.count=2,4 --baseline sm.count=3", "none of the sweep's points"),
            ("--vary sm.count=2,4 --baseline l2.size=50MiB", "for a varied key"),
            ("--time wall", "time cannot be 'wall'"),
            ("--plot cylces", "'cycles'"),
            ("--kernel absent", "app.txt: no kernel"),
            ("absent.txt", "absent.txt"),
            ("app.txt", "given twice"),
            ("--shard 0/2", "from 1 to N"),
            ("--shard 1/2 --merge", "cannot be used together"),
            ("--merge --store absent", "no store to read at 'absent'"),
            ("--tasks 2", "goes with --slurm"),
            ("--json app.txt", "also an input"),
            ("--html absent/page.html", "cannot write"),
            ("--svg plot.svg", "takes a folder"),
            ("--store app.txt/store", "cannot keep finished runs"),
        ]:
            with self.subTest(words):
                done = self.sweep("app.txt", *words.split(), "--csv", "out.csv", status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual([path.name for path in self.folder.iterdir()], ["app.txt"])


class StudyFileTest(SweepCase):
    def setUp(self) -> None:
        super().setUp()
        for name in ("b", "a"):
            self.write(f"[x]/traces/{name}.txt", TRACE)
        self.write("[x]/studies/small.toml", "[sm]\ncount = 4\n")
        self.write("[x]/studies/study.toml", STUDY)

    def test_it_means_what_the_flags_do(self) -> None:
        rows = self.rows("[x]/studies/study.toml")
        words = (
            "[x]/traces/a.txt [x]/traces/b.txt --kernel banks --config [x]/studies/small.toml "
            "--set l2.size=25MiB --vary shared.banks=16,32,33 --variant 1.5x:sm.count=6 "
            "--baseline shared.banks=16 --baseline 1.5x"
        )
        flags = self.rows(*words.split())
        self.assertEqual(len(rows), 12)
        self.assertEqual(rows[0]["trace"], "../traces/a.txt")
        self.assertEqual([row | {"trace": ""} for row in rows], [r | {"trace": ""} for r in flags])

    def test_flags_override_it(self) -> None:
        rows = self.rows("[x]/studies/study.toml", "app.txt", "--vary=shared.banks=16")
        self.assertEqual(
            [(row["trace"], row["shared.banks"]) for row in rows], [("app.txt", "16")] * 2
        )

        rows = self.rows(
            "[x]/studies/study.toml", "app.txt", "--set=shared.banks=8", "--baseline=baseline"
        )
        self.assertEqual([row["baseline"] for row in rows], ["true", "false"])
        self.assertIn("shared.banks=8", rows[1]["overrides"])

    def test_no_output_replaces_it_or_its_config(self) -> None:
        for name in ("study", "small"):
            done = self.sweep("[x]/studies/study.toml", f"--csv=[x]/studies/{name}.toml", status=2)
            self.assertIn("also an input", done.stderr)

    def test_the_shipped_studies_can_run(self) -> None:
        studies = list(Path("studies").resolve().glob("*.toml"))
        self.assertTrue(studies)
        for study in studies:
            self.assertTrue(self.sweep(str(study), "--dry-run").stdout)

    def test_mistakes_name_their_line(self) -> None:
        for text, message in [
            ("trace = 'app.txt'", ":1: a study has no key 'trace' (did you mean 'traces'?)"),
            ("traces = ['*.gtrace']", ":1: no trace is at '*.gtrace'"),
            ("[vary]\nsm.count = [2, '2O']", ":2: sm.count cannot be '2O'"),
            ("[vary]\nsm.count = []", ":2: sm.count is varied over no value"),
            ("[vary]\nsm.count = 2\n'sm.count' = 4", ":3: 'vary.sm.count' was already given"),
            ("[vary]\ntraces = ['app.txt']", ":2: 'traces' must come before the first [table]"),
            ("[varry]\nsm.count = 2", ":2: a study has no table 'varry' (did you mean 'vary'?)"),
            ("[set]\nsm.count = [2, 4]", ":2: set.sm.count takes one value"),
            ("[sm]\ncount = 2", ":2: 'sm.count' belongs under [set]"),
            ("[variants]\nsm.count = 2", ":2: 'sm.count' belongs under a variant's heading"),
            ("[variants.a]\nsm.cuont = 2", "'sm.count'"),
            ("", "there is no trace"),
        ]:
            with self.subTest(text):
                self.write("bad.toml", text)
                self.assertIn(message, self.sweep("bad.toml", status=2).stderr)


class ResultsTest(SweepCase):
    def test_a_row_equals_the_single_run(self) -> None:
        more = ["--caches", "cold"]
        rows = self.rows("app.txt", "--vary=l2.size=160k,50 MB", "--vary=sm.count=3,132", *more)
        self.assertEqual([row["l2.size"] for row in rows], ["160k"] * 4 + ["50 MB"] * 4)
        self.assert_rows_equal_single_runs(rows, ["l2.size", "sm.count"], *more)

    def test_no_key_is_named_as_another_column(self) -> None:
        config = json.loads(self.gpusim("run", "app.txt", "--json", "-").stdout)["config_sources"]
        self.assertFalse(set(config) & set(self.rows("app.txt")[0]))

    def test_the_baseline_is_the_configs_value_or_else_the_first(self) -> None:
        for words, baseline in [
            ("--vary=l2.size=25MiB,51200KiB", "51200KiB"),
            ("--vary=l2.size=25MiB,10MiB", "25MiB"),
            ("--vary=l2.size=25MiB,10MiB --set=l2.size=10MiB", "10MiB"),
            ("--vary=l2.size=25MiB,50MiB --baseline=l2.size=25M", "25MiB"),
        ]:
            rows = self.rows("app.txt", *words.split(), output="--workload-csv")
            chosen = [(row["l2.size"], row["speedup"]) for row in rows if row["baseline"] == "true"]
            self.assertEqual(chosen, [(baseline, "1")])

    def test_the_baseline_among_configs_is_the_one_that_the_study_has(self) -> None:
        self.write("mine.toml", "[sm]\ncount = 4\n")
        for config, baseline in [("h100", "h100"), ("./mine.toml", "mine.toml"), ("v100", "h200")]:
            words = ["app.txt", "--vary=config=h200,mine.toml,h100", f"--config={config}"]
            chosen = {row["config"] for row in self.rows(*words) if row["baseline"] == "true"}
            self.assertEqual(chosen, {baseline})

    def test_totals_and_speed_ups(self) -> None:
        self.write("other.txt", "load shared 128*lane repeat 500\n")
        words = ["app.txt", "other.txt", "--vary=sm.clock=1GHz,2GHz", "--vary=shared.banks=32,33"]
        sweep = json.loads(self.sweep(*words, "--json", "-").stdout)
        before, after = sweep["runs"][0], sweep["runs"][3]
        self.assertEqual(after["values"], {"sm.clock": "2GHz", "shared.banks": "33"})
        total, kernels = after["metrics"], [kernel["metrics"] for kernel in after["kernels"]]
        self.assertEqual(total["cycles"], sum(kernel["cycles"] for kernel in kernels))
        for rate, part, whole, scale in [
            ("global.load.l1_hit_rate", "global.load.l1_hit_sectors", "global.load.sectors", 100),
            ("instructions_per_cycle", "instructions", "cycles", 1),
        ]:
            self.assertGreater(total[rate], 0)
            self.assertAlmostEqual(total[rate], scale * total[part] / total[whole])
        self.assertEqual(after["speedup"], before["metrics"]["time_us"] / total["time_us"])
        self.assertEqual(
            after["kernels"][1]["speedup"],
            before["kernels"][1]["metrics"]["time_us"] / kernels[1]["time_us"],
        )
        self.assertAlmostEqual(
            sweep["points"][3]["mean_speedup"],
            math.sqrt(after["speedup"] * sweep["runs"][7]["speedup"]),
        )

    def test_copies_count_only_when_whole_programs_are_timed(self) -> None:
        self.write("app.txt", "copy h2d 0x10000000 64MiB pinned\n" + TRACE)
        words = ["app.txt", "--vary=copy.to_device.bandwidth=10GB/s,20GB/s", "--json=-"]
        done = self.sweep(*words, "--caches=cold")
        self.assertEqual(json.loads(done.stdout)["runs"][1]["speedup"], 1)
        self.assertIn("--time program", done.stderr)
        run = json.loads(self.sweep(*words, "--time=program").stdout)["runs"][1]
        self.assertAlmostEqual(run["speedup"], 2, delta=0.05)
        single = self.gpusim("run", "app.txt", "--set=copy.to_device.bandwidth=20GB/s", "--json=-")
        self.assertEqual(run["program_time_us"], json.loads(single.stdout)["program"]["time_us"])

    def test_a_study_file_that_names_no_caches_carries_them(self) -> None:
        self.write("app.txt", "kernel make\nstore 0x1000\nkernel use\nload 0x1000\n")
        self.write("study.toml", 'traces = ["app.txt"]\n[vary]\nsm.count = [66, 132]\n')
        sweep = json.loads(self.sweep("study.toml", "--json=-").stdout)
        self.assertEqual(sweep["caches"], "carried")
        self.assertEqual(sweep["runs"][0]["metrics"]["l2.inherited.read_bytes"], 128)

    def test_the_bottleneck_moves_between_neighbouring_values(self) -> None:
        self.write("app.txt", "kernel k block 256\nload shared 128*lane repeat 64\n")
        done = self.sweep("app.txt", "--vary=shared.banks=33,8,32,16", "--json=out.json")
        (move,) = json.loads(self.read("out.json"))["bottleneck_moves"]
        self.assertEqual((move["from"]["value"], move["to"]["value"]), ("32", "33"))
        self.assertIn("from shared memory and L1 data at shared.banks=32 to", done.stdout)

    def test_a_move_is_found_where_it_takes_two_keys_to_make(self) -> None:
        self.write("app.txt", "kernel k grid 132 block 1024\ncompute 900 double\n")
        keys = ["--vary=units.fp64.interval=2,4", "--vary=launch.overhead=90000,22000"]
        done = self.sweep("app.txt", "--set=launch.overhead=90000", *keys, "--json=out.json")
        sweep = json.loads(self.read("out.json"))
        named = [run["bottleneck"]["name"] for run in sweep["runs"]]
        self.assertEqual(named, ["launch overhead"] * 3 + ["FP64 units"])
        moves = [(move["key"], move["to"]["bottleneck"]) for move in sweep["bottleneck_moves"]]
        self.assertEqual(
            moves, [("units.fp64.interval", "FP64 units"), ("launch.overhead", "launch overhead")]
        )
        self.assertIn("app, with launch.overhead=22000: from launch overhead", done.stdout)

    def test_a_move_is_found_across_a_run_with_no_result(self) -> None:
        self.write("app.txt", "kernel k block 256\nload shared 128*lane repeat 64\n")
        done = self.sweep("app.txt", "--vary=shared.banks=16,32,33", "--shard=1/2", "--json=-")
        (move,) = json.loads(done.stdout)["bottleneck_moves"]
        self.assertEqual((move["from"]["value"], move["to"]["value"]), ("16", "33"))

    def test_names_stay_text(self) -> None:
        self.write("=a<b>&.txt", 'kernel "@sum(1),x"\nload 0x1000\n')
        (_, row) = self.rows("=a<b>&.txt", "--variant=-1+<i>:sm.count=2", "--svg=plots")
        self.assertEqual(
            (row["trace"], row["kernel"], row["variant"]), ("'=a<b>&.txt", "'@sum(1),x", "'-1+<i>")
        )
        text = list(ElementTree.fromstring(self.read("plots/bars-variant.svg")).itertext())
        self.assertTrue({"=a<b>&", "-1+<i>"}.issubset(text))

    def test_every_output_marks_a_preset_that_is_not_validated(self) -> None:
        names = ["csv", "workload-csv", "json", "html"]
        outputs = [f"--{name}={name}" for name in names]
        done = self.sweep("app.txt", "--vary=config=h100,v100", *outputs, "--svg=plots")
        plots = [path.read_text() for path in self.folder.glob("plots/*.svg")]
        self.assertGreater(len(plots), 2)
        for text in [done.stdout, *map(self.read, names), *plots]:
            self.assertIn("not validated", text)
        self.assertNotIn("not validated", self.sweep("app.txt", "--vary=config=h100,h200").stdout)

    def test_bars_are_as_long_as_their_speed_ups(self) -> None:
        rows = self.rows("app.txt", "--kernel=banks", "--vary=shared.banks=32,33", "--svg=plots")
        picture = ElementTree.fromstring(self.read("plots/bars-shared.banks.svg"))
        low, high = (float(bar.attrib["width"]) for bar in picture.findall("{*}rect[{*}title]"))
        self.assertGreater(high, 2 * low)
        self.assertAlmostEqual(high / low, float(rows[1]["speedup"]), delta=0.02)

    def test_a_grouped_number_is_not_taken_for_two_values(self) -> None:
        done = self.sweep("app.txt", "--vary=l1.misses=512,1,024", status=2)
        self.assertIn("could be one value", done.stderr)


if __name__ == "__main__":
    unittest.main()
