"""Files of version 1 must be read, whole, by every later gpusim. The first argument is the program.

Nothing here depends on a simulated time or on a preset's values, since those may change.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

GPUSIM = Path(sys.argv.pop(1)).resolve()
FROZEN = Path(__file__).resolve().parent / "v1"
# Of SHA256SUMS itself, so that a file and its sum cannot be replaced together by mistake.
SUM_OF_SUMS = "442d525c9cc828b8793d8d15e0e4f5e8bc7fb604236236f25f80f6beeedfe5ab"


def sum_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def frozen_text(name: str) -> str:
    return (FROZEN / name).read_text(encoding="utf-8")


def members_of(value: object, path: str = "") -> Iterator[str]:
    """A line such as "/kernels/[]/name str" for each value within a JSON value."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from members_of(member, f"{path}/{key}")
    elif isinstance(value, list):
        for item in value:
            yield from members_of(item, f"{path}/[]")
    else:
        yield f"{path} {type(value).__name__}"


def dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


class FrozenCase(unittest.TestCase):
    """Works in a copy of the frozen files."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "v1"
        shutil.copytree(FROZEN, self.folder)

    def gpusim(self, command: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [GPUSIM, *command.split()], cwd=self.folder, capture_output=True, encoding="utf-8"
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stderr}")
        return done

    def json_of(self, command: str) -> Any:
        return json.loads(self.gpusim(f"{command} --json -").stdout)

    def shown(self, config: str) -> dict[str, Any]:
        return dotted(tomllib.loads(self.gpusim(f"config show {config}").stdout))

    def assert_has(self, whole: dict[str, Any], part: dict[str, Any]) -> None:
        self.assertEqual({key: whole.get(key) for key in part}, part)


class Unchanged(unittest.TestCase):
    def test_the_files_are_as_they_were_frozen(self) -> None:
        self.assertEqual(sum_of(FROZEN / "SHA256SUMS"), SUM_OF_SUMS)
        files = sorted(path for path in FROZEN.iterdir() if path.name != "SHA256SUMS")
        sums = [f"{sum_of(path)}  {path.name}" for path in files]
        self.assertEqual(sums, frozen_text("SHA256SUMS").splitlines())


class Traces(FrozenCase):
    def text_of(self, trace: str) -> list[str]:
        return self.gpusim(f"convert {trace} -o -").stdout.splitlines()

    def test_each_form_of_the_program_converts_to_its_text(self) -> None:
        self.gpusim("convert program.txt -o rewritten.gtrace")
        for trace in ("program.gtrace", "recut.gtrace", "program.txt", "rewritten.gtrace"):
            with self.subTest(trace):
                self.assertEqual(self.text_of(trace), frozen_text("program.txt").splitlines())

    def test_text_written_by_hand_means_what_it_did(self) -> None:
        # Its notes are in gpusim's own words, which may change.
        lines = [line for line in self.text_of("script.txt") if not line.startswith("note ")]
        self.assertEqual(lines, frozen_text("script-converted.txt").splitlines())


class Configs(FrozenCase):
    def test_every_key_keeps_its_value(self) -> None:
        frozen = json.loads(frozen_text("result.json"))["config"]
        del frozen["name"], frozen["preset"]
        self.assertEqual(
            set(dotted(tomllib.loads(frozen_text("every-key.toml")))), {*frozen, "version"}
        )
        for config in ("every-key.toml", "result.json"):
            with self.subTest(config):
                self.assert_has(self.shown(config), frozen)

    def test_every_choice_keeps_its_name(self) -> None:
        choices = tomllib.loads(frozen_text("choices.toml"))
        for turn in range(max(map(len, choices.values()))):
            chosen = {key: names[turn % len(names)] for key, names in choices.items()}
            settings = " ".join(f"--set {key}={name}" for key, name in chosen.items())
            self.assert_has(self.shown(f"every-key.toml {settings}"), chosen)

    def test_units_labels_and_extending_mean_what_they_did(self) -> None:
        expected = {
            "sm.count.published": 10,
            "sm.clock.measured": "1500MHz",
            "sm.barrier_latency.fitted": 21,
            "sm.scheduler.estimated": "round_robin",
            "sm.stall_counts.default": True,
            "sm.schedulers": 2,
            "registers.count": 65536,
            "shared.size": "100KiB",
            "shared.reserved": "2KiB",
            "shared.perfect": False,
            "l2.size": "384KiB",
            "l2.clock": "900MHz",
            "l2.enabled": True,
            "l2.read_bandwidth": "48B/cycle",
            "l2.write_bandwidth": "24.5B/cycle",
            "dram.timing.read": "12.5ns",
            "dram.timing.write": "6.5ns",
            "dram.timing.refresh_interval": "4us",
            "unified.page_size": "1GiB",
            "unified.fault_latency": "50us",
            "copy.duplex_bandwidth": "12.5GB/s",
        }
        self.assert_has(self.shown("by-hand.toml"), expected)

    def test_every_preset_keeps_its_name(self) -> None:
        for preset in ("h100", "h200", "v100", "a100", "rtx4090", "fermi", "g80"):
            self.assertEqual(self.shown(preset)["extends"], preset)


class Results(FrozenCase):
    def members_written_by(self, command: str) -> set[str]:
        """An incomplete kernel's times are null, so the program also runs without that mark."""
        members = set(members_of(self.json_of(command)))
        whole = frozen_text("program.txt").replace("note incomplete", "note warning")
        (self.folder / "whole.txt").write_text(whole, encoding="utf-8")
        traces = ("program.gtrace", "recut.gtrace")
        for trace in traces:
            self.gpusim(f"convert whole.txt -o {trace}")
        members |= set(members_of(self.json_of(command)))
        for trace in traces:
            shutil.copy(FROZEN / trace, self.folder)
        return members

    def test_a_run_writes_every_member_with_its_type(self) -> None:
        frozen = json.loads(frozen_text("result.json"))
        command = f"run program.gtrace --config every-key.toml --caches {frozen['caches']}"
        self.assertEqual(set(members_of(frozen)) - self.members_written_by(command), set())
        result = self.json_of(command)
        self.assert_has(result, {key: frozen[key] for key in ("schema", "caches", "trace")})

    def test_a_run_names_its_kernels_and_steps_as_it_did(self) -> None:
        frozen = json.loads(frozen_text("result.json"))
        result = self.json_of("run program.gtrace --config every-key.toml")
        for kernel, was in zip(result["kernels"], frozen["kernels"], strict=True):
            plain = {key: was[key] for key in was if not isinstance(was[key], dict | list)}
            self.assert_has(kernel, plain | {"grid": was["grid"], "block": was["block"]})
            self.assertEqual(kernel["metrics"]["instructions"], was["metrics"]["instructions"])
        for step, was in zip(result["program"]["steps"], frozen["program"]["steps"], strict=True):
            self.assert_has(step, {key: was[key] for key in was if not key.endswith("_us")})

    def test_the_other_commands_write_every_member_with_its_type(self) -> None:
        for command, members in json.loads(frozen_text("members.json")).items():
            with self.subTest(command):
                self.assertEqual(set(members) - self.members_written_by(command), set())


class Studies(FrozenCase):
    def test_a_study_file_makes_the_same_points(self) -> None:
        sweep = self.json_of("sweep study.toml --store store")
        self.assert_has(sweep, {"title": "A frozen study", "caches": "carried", "time": "kernels"})
        self.assertEqual(
            sorted(tuple(point["values"].values()) for point in sweep["points"]),
            [(name, sms, ways) for name in ("baseline", "small") for sms in "348" for ways in "24"],
        )
        baseline = {"sm.count": 4, "l2.size": "384KiB", "l2.ways": 4, "l2.latency": 20}
        self.assert_has(sweep["config"], baseline | {"sm.schedulers": 2})
        self.assertEqual({run["trace"] for run in sweep["runs"]}, {"program.gtrace"})
        self.assertEqual([kernel["number"] for kernel in sweep["runs"][0]["kernels"]], [2, 7])

    def test_a_suite_file_keeps_its_groups_and_tolerances(self) -> None:
        validation = self.json_of("validate . --config h100")
        labels = {k["trace"]: (k["group"], k["timing_dependent"]) for k in validation["kernels"]}
        self.assertEqual(labels, {"program": ("held-out", False), "recut": ("tuning", True)})
        metrics = validation["groups"]["held-out"]["metrics"]
        self.assert_has(metrics["instructions"], {"tolerance": 7, "mean_tolerance": None})
        self.assert_has(metrics["cycles"], {"tolerance": None, "mean_tolerance": 1000000})

    def test_kept_probe_rows_still_make_a_config(self) -> None:
        config = dotted(tomllib.loads(self.gpusim("calibrate --from probes.csv -o -").stdout))
        expected = {"sm.count.published": 66, "sm.clock.published": "1500MHz"}
        self.assert_has(config, expected | {"shared.latency.measured": 23})


class TracesOfLaterVersions(FrozenCase):
    def test_each_converts_to_the_same_text(self) -> None:
        for folder in map(FROZEN.with_name, ("v2", "v3", "v4")):
            expected = (folder / "program.txt").read_text(encoding="utf-8")
            for name in ("program.gtrace", "program.txt", "script.txt"):
                with self.subTest(f"{folder.name}/{name}"):
                    shutil.copy(folder / name, self.folder)
                    self.assertEqual(self.gpusim(f"convert {name} -o -").stdout, expected)


class NewerFiles(FrozenCase):
    def test_each_is_refused_for_its_version(self) -> None:
        for name, version, command in (
            ("program.gtrace", b"\n\x01", "run program.gtrace"),
            ("program.txt", b"version 1", "run program.txt"),
            ("every-key.toml", b"version = 1", "config show by-hand.toml"),
            ("result.json", b'"schema": 1', "config show result.json"),
            ("study.toml", b"version = 1", "sweep study.toml --dry-run --store store"),
            ("suite.toml", b"version = 1", "validate ."),
            ("probes.csv", b"version,,1", "calibrate --from probes.csv -o -"),
        ):
            with self.subTest(name):
                frozen = (FROZEN / name).read_bytes()
                raised = version[:-1] + bytes([version[-1] + 8])
                (self.folder / name).write_bytes(frozen.replace(version, raised, 1))
                message = self.gpusim(command, status=2).stderr
                self.assertRegex(message, f"{name}.* (version|schema) 9, .*get a newer gpusim")
                (self.folder / name).write_bytes(frozen)


if __name__ == "__main__":
    unittest.main()
