"""Writing a file whole or not at all, so that an older one outlives a full disk or Ctrl-C."""

import os
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    unfinished = path.with_name(f".{path.name}.part-{os.getpid()}")
    try:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
