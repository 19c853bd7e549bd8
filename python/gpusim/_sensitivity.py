"""`gpusim sensitivity`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from . import _core
from ._arguments import Caches, Kernels, texts_of
from ._config import ConfigLike, Settings, config_to_use
from ._display import Result
from ._messages import warn_of
from ._progress import Progress
from ._subject import TraceLike, subject_of
from ._tables import series, table
from ._waiting import wait_for

TRIAL = ("resource", "change", "description")


class Sensitivity(Result):
    """What a trace would gain from twice as much of each resource, or from an ideal one."""

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each trial, the fastest first. Its `set` makes that GPU in run()."""
        return table(self._json["ranking"], (*TRIAL, "speedup", "bottleneck", "set"))

    @cached_property
    def baseline(self) -> "pd.Series[Any]":
        """Each metric on the unchanged GPU."""
        return series(self._json["baseline"])

    @cached_property
    def not_tried(self) -> pd.DataFrame:
        """The trials that are impossible or that cannot matter, each with the reason."""
        return table(self._json["not_tried"], (*TRIAL, "reason"))


def sensitivity(
    trace: TraceLike,
    config: ConfigLike = "h100",
    set: Settings = None,
    *,
    only: str | Iterable[str] = (),
    kernel: Kernels = None,
    caches: Caches = "carried",
    sample: bool = False,
    threads: int = 0,
    progress: Progress = True,
) -> Sensitivity:
    """Ranks what this GPU should have more of, in about 35 simulations.

    `only` names the resources to try, such as "sms" or "dram_bandwidth". The other options are
    those of run().
    """
    resources = [name.lower() for text in texts_of(only) for name in text.split(",")]
    subject = subject_of(
        trace, config_to_use(config, set), kernel, caches, sample, threads, progress
    )
    outputs = wait_for(
        lambda job: _core.sensitivity(job, subject.native, resources, threads),
        "Simulating",
        progress,
    )
    result = Sensitivity(outputs, subject.inputs)
    warn_of(result._json["warnings"])
    return result
