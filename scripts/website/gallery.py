"""Runs the gallery's commands, so that its reports are those of the built gpusim."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from check_docs import SHELL_BLOCK
from website import SiteError
from website.navigation import GALLERY


def write_reports(root: Path, gpusim: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # The commands see only relative paths, and so the reports hold no others.
        for shared in ("docs", "studies", "traces"):
            (scratch / shared).symlink_to(root / shared)
        environment = os.environ | {
            "PATH": f"{gpusim.parent}{os.pathsep}{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(scratch / "cache"),
        }
        for commands in SHELL_BLOCK.findall((root / GALLERY).read_text()):
            done = subprocess.run(
                ["bash", "-ec", commands],
                cwd=scratch,
                env=environment,
                capture_output=True,
                text=True,
            )
            if done.returncode != 0:
                raise SiteError(
                    f"{GALLERY}: status {done.returncode} from\n{commands}{done.stderr}"
                )
        folder.mkdir(parents=True, exist_ok=True)
        for report in scratch.glob("*.html"):
            shutil.copy(report, folder)
