"""suite.toml: which cases are held out or exempt, and what each was recorded with."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from recording.cases import Case, held_out_by_rule
from recording.tools import RecordingError
from whole_files import write_whole

HEADER = "# Written by scripts/record_suite.py. Edit only `spent`; docs/validation.md says when.\n"
LISTS = ("held_out", "hopper", "spent", "timing_dependent", "tuning")


@dataclass
class Recording:
    """The cases whose traces, or counters, were recorded under the same conditions."""

    conditions: dict[str, str]
    cases: list[str]


@dataclass
class Manifest:
    held_out: list[str] = field(default_factory=list)
    hopper: list[str] = field(default_factory=list)
    spent: list[str] = field(default_factory=list)
    timing_dependent: list[str] = field(default_factory=list)
    tuning: list[str] = field(default_factory=list)
    recordings: list[Recording] = field(default_factory=list)

    def classify(self, cases: Sequence[Case]) -> None:
        """Applies the held-out rule, which must leave every known case on its side."""
        names = [case.name for case in cases]
        for name in self.spent:
            if name not in names:
                raise RecordingError(f"`spent` names '{name}', which is not a case")
        held_out = [name for name in held_out_by_rule(cases) if name not in self.spent]
        tuning = [name for name in names if name not in held_out]
        moved = {*held_out} & {*self.tuning} | ({*tuning} & {*self.held_out}) - {*self.spent}
        if moved:
            raise RecordingError(
                f"{', '.join(sorted(moved))} would move into or out of the held-out part: "
                "keep each family in its order, and add cases at its end"
            )
        self.held_out = held_out
        self.tuning = tuning
        self.hopper = [case.name for case in cases if case.hopper]
        self.timing_dependent = [case.name for case in cases if case.timing_dependent]

    def note(self, conditions: dict[str, str], names: Sequence[str]) -> None:
        """Notes a recording, which replaces earlier ones of these cases' same files."""
        if all(known.conditions != conditions for known in self.recordings):
            self.recordings.append(Recording(conditions, []))
        for known in self.recordings:
            if known.conditions == conditions:
                known.cases = sorted({*known.cases, *names})
            elif known.conditions.get("files") == conditions["files"]:
                known.cases = sorted({*known.cases} - {*names})
        self.recordings = [known for known in self.recordings if known.cases]


def read_manifest(path: Path) -> Manifest:
    if not path.exists():
        return Manifest()
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RecordingError(f"{path}: {error}") from error
    for key, value in document.items():
        if key not in (*LISTS, "recording"):
            raise RecordingError(f"{path}: unknown key '{key}'")
        element = dict if key == "recording" else str
        if not isinstance(value, list) or not all(isinstance(item, element) for item in value):
            raise RecordingError(f"{path}: '{key}' cannot be {value!r}")
    tables = document.pop("recording", [])
    return Manifest(
        **document,
        recordings=[Recording(cases=table.pop("cases", []), conditions=table) for table in tables],
    )


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def format_list(key: str, names: Sequence[str]) -> str:
    lines = [""]
    for name in names:
        if len(lines) == 1 or len(lines[-1]) + len(name) > 96:
            lines.append(" ")
        lines[-1] += f" {quote(name)},"
    return f"{key} = [" + "\n".join(lines) + ("\n]\n" if names else "]\n")


def write_manifest(path: Path, manifest: Manifest) -> None:
    parts = [HEADER, *(format_list(key, getattr(manifest, key)) for key in LISTS)]
    for recording in manifest.recordings:
        keys = [f"{key} = {quote(value)}\n" for key, value in recording.conditions.items()]
        parts.append("[[recording]]\n" + "".join(keys) + format_list("cases", recording.cases))
    write_whole(path, "\n".join(parts))
