"""The extension that python/core/ builds. It is private to the package."""

import enum
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Shape: TypeAlias = tuple[int, int, int]
_Pairs: TypeAlias = Sequence[tuple[str, str]]
_Outputs: TypeAlias = dict[str, str]

VERSION: str

class InputError(ValueError): ...

class Caches(enum.Enum):
    cold = 0
    carried = 1

# job.cpp

class Job:
    def begin(self) -> None: ...
    def progress(self) -> tuple[str, int, int]: ...
    def take_messages(self) -> list[tuple[str, str]]: ...
    def stop(self) -> None: ...

# config.cpp

class Config:
    @staticmethod
    def load(name: _Path, /) -> Config: ...
    def with_values(self, values: _Pairs, /) -> Config: ...
    def notes(self) -> list[str]: ...
    def remarks_json(self) -> str: ...
    def describe(self) -> str: ...
    def json(self) -> str: ...
    def toml(self) -> str: ...

def config_files(name: _Path, /) -> list[Path]: ...
def preset_names() -> list[str]: ...
def keys_json() -> str: ...
def metrics_json() -> str: ...

# traces.cpp

class ImportOptions:
    bytes: int | None
    lanes: int | None
    warps: int | None
    columns: str | None

class TraceFormat(enum.Enum):
    native = 0
    text = 1
    accel_sim = 2

class Trace:
    def kernel_count(self) -> int: ...
    def sources(self) -> list[Path]: ...
    def json(self) -> str: ...
    def describe(self) -> str: ...

class RegionCapture:
    def __init__(self, tracer_folders: Sequence[_Path], /) -> None: ...
    def environment(self) -> dict[str, str]: ...
    @staticmethod
    def sanitizer_library() -> Path | None: ...
    def why_detached(self) -> str: ...
    def begin(self) -> None: ...
    def end(self) -> Trace: ...

def open_trace(job: Job, path: _Path, options: ImportOptions, fits_on: Config | None) -> Trace: ...
def save_trace(job: Job, trace: Trace, path: _Path, format: TraceFormat, /) -> None: ...
def write_file(path: _Path, content: str, inputs: Sequence[_Path], /) -> None: ...
def check_output(path: _Path, /) -> None: ...

# builder.cpp

class Step:
    def __init__(
        self,
        line: str,
        addresses: NDArray[np.uint64] | None,
        active: NDArray[np.bool_] | None,
        repeats: int,
    ) -> None: ...

class BuiltKernel:
    def __init__(
        self,
        name: str,
        grid: _Shape,
        block: _Shape,
        registers: int,
        shared_bytes: int,
        steps: Sequence[Step],
        /,
    ) -> None: ...

def build_trace(job: Job, kernels: Sequence[BuiltKernel], /) -> Trace: ...

# sources.cpp

class Code(enum.Enum):
    best = 0
    sass = 1
    ptx = 2

class CompileOptions:
    compiler: str | None
    architecture: str | None
    flags: list[str]

class Dim3:
    def __init__(self, x: int, y: int, z: int, /) -> None: ...

class KernelRequest:
    source: Path
    compile: CompileOptions
    code: Code
    kernel: str | None
    grid: Dim3
    block: Dim3
    cluster: Dim3 | None
    shared_bytes: int
    arguments: list[str]
    symbols: list[str]
    instruction_limit: int
    threads: int

class ProgramRequest:
    sources: list[Path]
    arguments: list[str]
    compile: CompileOptions
    code: Code
    config: Config
    caches: Caches
    sample: bool
    kernels: list[str]
    launches: list[str]
    profiler_range: bool
    nth_of_each: int
    instruction_limit: int
    threads: int

class ArrayBuffer:
    def __init__(
        self, name: str, type: str, input: NDArray[np.uint8], output: NDArray[np.uint8] | None
    ) -> None: ...

def launch_kernel(
    job: Job, request: KernelRequest, buffers: Sequence[ArrayBuffer], /
) -> tuple[Trace, str]: ...
def run_program(job: Job, request: ProgramRequest, /) -> Trace: ...
def is_kernel_source(path: _Path, /) -> bool: ...
def is_program(path: _Path, /) -> bool: ...
def find_cuda_tool(name: str, /) -> Path | None: ...

# run.cpp

class Scenario:
    def __init__(
        self,
        trace: Trace,
        config: Config,
        kernels: Sequence[str],
        caches: Caches,
        name: _Path,
        sample: bool,
        /,
    ) -> None: ...

class Advice:
    def json(self) -> str: ...

class Run:
    def advise(self, job: Job, of_all_kernels: bool, folders: Sequence[_Path], /) -> Advice: ...
    def json(self, job: Job, with_instructions: bool, /) -> str: ...
    def text(self, job: Job, advice: Advice | None, rows: int, each_kernel: bool) -> str: ...
    def html(self, job: Job, advice: Advice | None, source_folders: Sequence[_Path]) -> str: ...
    def csv(self, job: Job, /) -> str: ...
    def totals_json(self) -> str: ...

def run(job: Job, scenario: Scenario, threads: int, /) -> Run: ...

# studies.cpp

class Study:
    title: str
    kernels: list[str]
    caches: Caches
    sample: bool
    baseline: list[str]
    def set_traces(self, names_and_paths: Sequence[tuple[_Path, _Path]], /) -> None: ...
    def set(self, key: str, value: str, /) -> None: ...
    def vary(self, key: str, values: Sequence[str], /) -> None: ...
    def set_in_variant(self, name: str, key: str, value: str, /) -> None: ...
    def set_timing(self, name: str, /) -> None: ...
    def plot(self, metric: str, /) -> None: ...

class Suite: ...

def is_study_file(path: _Path, /) -> bool: ...
def read_study(path: _Path, /) -> Study: ...
def sweep(
    job: Job, study: Study, stores: Sequence[_Path], threads: int, /
) -> tuple[_Outputs, list[Path]]: ...
def compare(job: Job, a: Scenario, b: Scenario, threads: int, /) -> _Outputs: ...
def sensitivity(
    job: Job, scenario: Scenario, resources: Sequence[str], threads: int, /
) -> _Outputs: ...
def find_suite(
    paths: Sequence[_Path],
    config: Config,
    against: _Path | None,
    held_out: bool | None,
    worst: _Pairs,
    mean: _Pairs,
) -> Suite: ...
def validate(
    job: Job, suite: Suite, config: Config, caches: Caches, threads: int, /
) -> tuple[_Outputs, list[Path]]: ...

# explain.cpp

class AccessQuestion:
    space: str
    kind: str
    code: str
    definitions: list[str]
    condition: str | None
    bytes: int | None
    offset: int
    block: Dim3
    grid: Dim3 | None
    block_index: Dim3
    warp: int
    lane_indices: dict[int, int]
    swizzle: int
    access: int | None

class TraceQuestion:
    kernels: list[str]
    pc: str | None
    line: str | None
    simulates: bool
    caches: Caches
    threads: int

class TileQuestion:
    code: str
    definitions: list[str]
    swizzle: int | None
    mn_major: bool
    offset: int

def explain_code(question: AccessQuestion, config: Config, /) -> _Outputs: ...
def explain_trace(
    job: Job, trace: Trace, config: Config, question: TraceQuestion, /
) -> _Outputs: ...
def explain_tile(question: TileQuestion, config: Config, /) -> _Outputs: ...
def explain_wgmma(shape: str, warp: int, config: Config, /) -> _Outputs: ...
