"""The page's plots of simulated against measured. parity_plot.cpp draws them."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from validation.headlines import judged
from validation.runs import Kernels, ValidationError


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    unit: str
    metric: str
    scale: str


PLOTS = [
    Plot("cycles", "Cycles", "cycles", "cycles", "logarithmic"),
    Plot("l1-hit-rate", "L1 hit rate", "%", "global.load.l1_hit_rate", "percent"),
    Plot("l2-hit-rate", "L2 hit rate", "%", "l2.read.hit_rate", "percent"),
    Plot("dram-bytes", "DRAM traffic", "bytes", "dram.bytes", "logarithmic"),
    Plot(
        "accel-sim",
        "Cycles through Accel-Sim's format",
        "cycles",
        "accel_sim.cycles",
        "logarithmic",
    ),
    Plot("speed-up", "Speed-up from H100 to H200", "", "speed_up", "linear"),
]


def find_plotter(gpusim: Path) -> Path:
    plotter = gpusim.with_name("parity_plot")
    if not plotter.exists():
        raise ValidationError(f"there is no {plotter}; build the target parity_plot")
    return plotter


def draw(plotter: Path, plot: Plot, kernels: Kernels) -> str:
    # The held-out kernels come last, so that they are drawn on top.
    series = {
        group: [
            (row.measured, row.simulated, name)
            for name, row in judged(kernels, group, plot.metric).items()
        ]
        for group in ("tuning", "held-out")
    }
    request = json.dumps(
        {"title": plot.title, "unit": plot.unit, "scale": plot.scale, "series": series}
    )
    outcome = subprocess.run(
        [plotter], input=request, capture_output=True, encoding="utf-8", check=False
    )
    if outcome.returncode != 0:
        raise ValidationError(f"{plotter.name} failed: {outcome.stderr.strip()}")
    return outcome.stdout
