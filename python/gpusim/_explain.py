"""`gpusim explain`."""

import base64
import os
import textwrap
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Caches,
    Definitions,
    Kernels,
    Shape,
    caches_of,
    choice,
    definitions_of,
    dim3_of,
    kernels_of,
    optional_whole,
    text_of,
    threads_of,
    whole,
)
from ._config import Config, ConfigLike, Settings, config_to_use
from ._core import InputError
from ._display import Picture, Report, Result, preformatted
from ._messages import warn_of
from ._progress import Progress
from ._subject import TraceLike, subject_of
from ._tables import Record, table
from ._waiting import wait_for

Space: TypeAlias = Literal["shared", "global", "constant", "local"]
Kind: TypeAlias = Literal["load", "store", "atomic", "ldmatrix"]

SPACES = ("shared", "global", "constant", "local")
KINDS = {"load": "load", "store": "store", "atomic": "atomic", "ldmatrix": "matrix access"}
WARP_SIZE = 32
TEXT_WIDTH = 100


class Explanation(Result):
    """In Jupyter it shows its picture, and below that the reasons and the remedies."""

    @property
    def picture(self) -> Picture:
        """The drawing of --svg."""
        return Picture(self._outputs["svg"], self._inputs)

    @property
    def report(self) -> Report:
        """The page of --html, which steps through the picture."""
        return Report(self._outputs["html"], self._inputs)

    def _repr_svg_(self) -> str:
        return self._outputs["svg"]

    def _repr_html_(self) -> str:
        # As an image, the picture keeps its styles to itself.
        image = base64.b64encode(self._outputs["svg"].encode()).decode()
        return (
            f'<img alt="The lanes of one warp" style="max-width: 100%" '
            f'src="data:image/svg+xml;base64,{image}">{preformatted("".join(self._commentary()))}'
        )

    def _commentary(self) -> Iterable[str]:
        return commentary_on(self._json)


def commentary_on(access: Record) -> Iterable[str]:
    """What the text says that the picture does not."""
    for reason in access["reasons"]:
        yield textwrap.fill(reason, TEXT_WIDTH) + "\n"
    for remedy in access.get("advice", ()):
        unit = unit_of(remedy)
        yield f"\n{remedy['text']} ({unit}: {remedy[unit]})\n"
        yield from (f"    {line}\n" for line in remedy["code"])


def unit_of(record: Record) -> str:
    return "wavefronts" if "wavefronts" in record else "sectors"


class AccessExplanation(Explanation):
    """One warp's access to memory, why it costs what it does, and what would help."""

    @property
    def verdict(self) -> str:
        return str(self._json["verdict"])

    @property
    def unit(self) -> str:
        """Of the cost: "wavefronts" for shared and constant memory, and otherwise "sectors"."""
        return unit_of(self._json)

    @property
    def cost(self) -> int:
        return int(self._json[self.unit])

    @property
    def ideal_cost(self) -> int:
        """The fewest that could move the same data."""
        return int(self._json[f"ideal_{self.unit}"])

    @cached_property
    def accesses(self) -> pd.DataFrame:
        """One row with the access's counts, to join to those of others."""
        return table([self._json], ("space", "access", "bytes", self.unit, f"ideal_{self.unit}"))

    @cached_property
    def lanes(self) -> pd.DataFrame:
        """A row for each lane that takes part, with its address."""
        return table(self._json["lanes"], ("lane", "address"))

    @cached_property
    def advice(self) -> pd.DataFrame:
        """The changes that were tried and that lower the cost, the best first."""
        return table(self._json["advice"], ("kind", "text", "code", self.unit))


class TraceExplanation(Explanation):
    """The accesses of one kernel of a trace, the most wasteful first."""

    @property
    def cycles(self) -> int | None:
        """The kernel's, if it was simulated."""
        cycles: int | None = self._json.get("cycles")
        return cycles

    @cached_property
    def accesses(self) -> pd.DataFrame:
        """A row for each, with its counts. Those that are explained have `cycles_if_fixed`."""
        rows = (
            {key: value for key, value in row.items() if key != "worst"}
            for row in self._json["accesses"]
        )
        return table(rows, ("source", "opcode", "space", "requests"))

    @cached_property
    def lanes(self) -> pd.DataFrame:
        """The lanes of each explained access at its worst. `access` is its row in `accesses`."""
        return table(self._of_worst("lanes"), ("access", "lane", "address"))

    @cached_property
    def advice(self) -> pd.DataFrame:
        """The changes that lower each explained access's cost."""
        return table(self._of_worst("advice"), ("access", "kind", "text", "code"))

    def _of_worst(self, member: str) -> Iterable[Record]:
        for place, access in enumerate(self._json["accesses"]):
            for part in (access.get("worst") or {}).get(member, ()):
                yield {"access": place, **part}

    def _commentary(self) -> Iterable[str]:
        for access in self._json["accesses"]:
            if access.get("worst"):
                yield from commentary_on(access["worst"])
            if self.cycles and access.get("cycles_if_fixed"):
                yield f"\nMended, the kernel takes {access['cycles_if_fixed']:,} cycles, "
                yield f"not {self.cycles:,}.\n"


class LayoutExplanation(Explanation):
    """Where the elements of a swizzled tile, or of a wgmma accumulator, lie."""

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The picture's cells, by its rows and columns."""
        rows = self._json["rows"]
        cells = [row["cells"] for row in rows]
        return pd.DataFrame(
            cells, index=[row["row"] for row in rows], columns=self._json["columns"]
        )

    @cached_property
    def descriptors(self) -> pd.DataFrame:
        """A tile's matrix descriptor for each wgmma along K."""
        return table(self._json.get("descriptors", ()), ("first_k", "start", "descriptor"))


def lane_indices_of(indices: ArrayLike) -> dict[int, int]:
    """Masked lanes, and those past the end of the array, take no part."""
    values = np.ma.masked_array(indices)
    if (
        values.ndim != 1
        or values.dtype.kind not in "iu"
        or not 0 < values.count() <= values.size <= WARP_SIZE
    ):
        raise InputError(
            f"give an access in CUDA, or an integer index for each of up to {WARP_SIZE} lanes; "
            f"not {values.dtype} in the shape {values.shape}"
        )
    lanes = np.flatnonzero(~np.ma.getmaskarray(values))
    return {int(lane): whole("an index", values[lane], 0, 2**63 - 1) for lane in lanes}


def explain_code(
    space: Space,
    code: str | ArrayLike,
    *,
    kind: Kind = "load",
    bytes: int | None = None,
    where: str | None = None,
    define: Definitions = None,
    offset: int = 0,
    swizzle: int = 0,
    block: Shape = 32,
    block_index: Shape = 0,
    grid: Shape | None = None,
    warp: int = 0,
    access: int | None = None,
    config: ConfigLike = "h100",
    set: Settings = None,
) -> AccessExplanation:
    """Draws one warp's access, says why it costs what it does, and tries paddings and swizzles.

    `code` is CUDA, as in "float tile[32][32]; tile[threadIdx.x][5]"; or an element's index, as in
    "lane * 2"; or an array with each lane's index. `where` is a condition on the lanes that take
    part. The other options are those of the command.
    """
    question = _core.AccessQuestion()
    question.space = choice("space", space, SPACES)
    question.kind = KINDS[choice("kind", kind, KINDS)]
    if isinstance(code, str):
        question.code = code
    else:
        question.code, question.lane_indices = "i", lane_indices_of(code)
    question.bytes = optional_whole("bytes", bytes, 1, 16)
    question.condition = where
    question.definitions = definitions_of(define)
    question.offset = whole("offset", offset)
    question.swizzle = whole("swizzle", swizzle)
    question.block = dim3_of("block", block)
    question.block_index = dim3_of("block_index", block_index, least=0)
    question.grid = None if grid is None else dim3_of("grid", grid)
    question.warp = whole("warp", warp)
    question.access = optional_whole("access", access, 1)
    gpu = config_to_use(config, set)
    return AccessExplanation(_core.explain_code(question, gpu._native), gpu._files)


def explain_trace(
    trace: TraceLike,
    *,
    kernel: Kernels = None,
    pc: int | str | None = None,
    line: int | str | None = None,
    simulate: bool = True,
    config: ConfigLike = "h100",
    set: Settings = None,
    caches: Caches = "carried",
    threads: int = 0,
    progress: Progress = True,
) -> TraceExplanation:
    """Explains the access at `pc` or on `line` of a trace, or else its most wasteful one.

    `line` is a number or "transpose.cu:33". With `simulate`, the kernel runs as it is and with the
    whole fix.
    """
    if pc is not None and line is not None:
        raise InputError("pc and line cannot be used together")
    subject = subject_of(trace, config_to_use(config, set), None, caches, False, threads, progress)
    question = _core.TraceQuestion()
    question.kernels = kernels_of(kernel)
    question.pc = pc if pc is None or isinstance(pc, str) else hex(whole("pc", pc))
    question.line = None if line is None else text_of(line)
    question.simulates = bool(simulate)
    question.caches = caches_of(caches)
    question.threads = threads_of(threads)
    outputs = wait_for(
        lambda job: _core.explain_trace(
            job, subject.trace._native, subject.config._native, question
        ),
        "Simulating",
        progress,
    )
    result = TraceExplanation(outputs, subject.inputs)
    warn_of(subject.trace._notes_on(result._json["number"]))
    return result


def explain_tile(
    code: str,
    *,
    swizzle: int | None = None,
    mn_major: bool = False,
    offset: int = 0,
    define: Definitions = None,
    config: ConfigLike = "h100",
    set: Settings = None,
) -> LayoutExplanation:
    """Draws how a swizzled tile, such as "half a[64][64]", lies in the banks."""
    question = _core.TileQuestion()
    question.code = code
    question.swizzle = optional_whole("swizzle", swizzle)
    question.mn_major = bool(mn_major)
    question.offset = whole("offset", offset)
    question.definitions = definitions_of(define)
    gpu = config_to_use(config, set)
    return LayoutExplanation(_core.explain_tile(question, gpu._native), gpu._files)


def explain_wgmma(shape: str, *, warp: int = 0) -> LayoutExplanation:
    """Draws which lane holds each value of an accumulator of a shape such as "m64n128k16"."""
    return LayoutExplanation(_core.explain_wgmma(shape, whole("warp", warp), Config()._native), [])


@overload
def explain(subject: Space, code: str | ArrayLike, **options: Any) -> AccessExplanation: ...
@overload
def explain(subject: Literal["tile", "wgmma"], code: str, **options: Any) -> LayoutExplanation: ...
@overload
def explain(subject: TraceLike, **options: Any) -> TraceExplanation: ...
def explain(subject: Any, code: Any = None, **options: Any) -> Explanation:
    """Explains what the command would, given the same first arguments.

        gpusim.explain("shared", "float tile[32][32]; tile[threadIdx.x][5]")  # explain_code
        gpusim.explain("app.gtrace", line=33)                                 # explain_trace
        gpusim.explain("tile", "half a[64][64]")                              # explain_tile
        gpusim.explain("wgmma", "m64n128k16")                                 # explain_wgmma

    The options are those of the function beside each.
    """
    word = subject if isinstance(subject, str) else None
    if code is None and word in SPACES and not os.path.exists(subject):
        raise InputError("give an access, as in 'float tile[32][32]; tile[threadIdx.x][5]'")
    if code is None:
        return explain_trace(subject, **options)
    if word in ("tile", "wgmma"):
        return (explain_tile if word == "tile" else explain_wgmma)(code, **options)
    return explain_code(subject, code, **options)
