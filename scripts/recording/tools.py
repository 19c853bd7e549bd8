"""Running other programs, and asking them what this machine has."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

Command = Sequence[str | Path]


class RecordingError(Exception):
    """Something that keeps the recording from going on. The message says what to do."""


@dataclass(frozen=True)
class Outcome:
    """How a program ended, with its standard output and error together."""

    succeeded: bool
    output: str


def run(command: Command, timeout: float | None = None) -> Outcome:
    """Runs a program in the C locale, so that numbers are printed the same way everywhere."""
    try:
        result = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C"},
            timeout=timeout,
            check=False,
        )
    except FileNotFoundError as error:
        raise RecordingError(f"cannot find '{command[0]}'") from error
    except subprocess.TimeoutExpired as error:
        output = (error.output or b"").decode(errors="replace")
        return Outcome(False, f"{output}\nstopped after {timeout} s\n")
    return Outcome(result.returncode == 0, result.stdout.decode(errors="replace"))


def output_of(command: Command) -> str:
    """The output of a program that must succeed."""
    outcome = run(command)
    if not outcome.succeeded:
        raise RecordingError(f"'{' '.join(map(str, command))}' failed:\n{outcome.output}")
    return outcome.output


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def version_of(program: str) -> str:
    found = re.search(r"\d+\.\d+\.\d+", output_of([program, "--version"]))
    return found[0] if found else "unknown"


def describe_machine() -> dict[str, str]:
    """The card, and the versions of all that decides which machine code it runs."""
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    cards = set(output_of(query).strip().splitlines())
    if len(cards) != 1:
        raise RecordingError(f"expected one kind of GPU, but found {sorted(cards)}")
    card, driver = cards.pop().rsplit(", ", 1)
    machine = {
        "card": card,
        "driver": driver,
        "toolkit": version_of("nvcc"),
        "nsight_compute": version_of("ncu"),
    }
    for package in ("torch", "triton"):
        try:
            machine[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            machine[package] = "not installed"
    return machine


def preset_for(card: str) -> str:
    """A card's short name: h100 for 'NVIDIA H100 80GB HBM3', rtx4090 for 'GeForce RTX 4090'."""
    found = re.search(r"([rg]tx )?[a-z]*\d+[a-z]*", card.lower())
    return re.sub(r"\W", "", found[0] if found else card.lower())


def is_hopper() -> bool:
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    return set(output_of(query).split()) == {"9.0"}
