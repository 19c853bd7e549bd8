"""Stands in for sbatch, squeue, scontrol and scancel, as their manuals describe them.

Usage: mock_slurm.py STATE.json COMMAND [ARGUMENTS]
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

State = dict[str, Any]


def option(words: list[str], name: str) -> str | None:
    values = [word.split("=", 1)[1] for word in words if word.startswith(f"--{name}=")]
    return values[-1] if values else None


def sbatch(state: State, words: list[str], cluster: str | None) -> None:
    last = int((option(words, "array") or "").split("%")[0].split("-")[1])
    state["jobs"] += 1
    for index in range(last + 1):
        task = {"id": f"{state['jobs']}_{index}", "cluster": cluster, "state": "PENDING"}
        state["tasks"].append(task | {"script": words[-1]})
    print(f"sbatch: a notice of the site\n{state['jobs']}" + (f";{cluster}" if cluster else ""))


def squeue(state: State, cluster: str | None) -> int:
    if state["timeouts"] > 0:
        state["timeouts"] -= 1
        print("slurm_load_jobs error: Socket timed out on send/recv operation", file=sys.stderr)
        return 1
    if cluster:
        print(f"CLUSTER: {cluster}")
    for task in state["tasks"]:
        if task["cluster"] == cluster and "SQUEUE_PARTITION" not in os.environ:
            print(task["id"], task["state"])
            if state["runs_tasks"] and task["state"] == "PENDING":
                index = {"SLURM_ARRAY_TASK_ID": task["id"].split("_")[1]}
                subprocess.run(["sh", task["script"]], env=os.environ | index, capture_output=True)
                task["state"] = "COMPLETED"
    return 0


def scancel(state: State, words: list[str], cluster: str | None) -> None:
    for task in state["tasks"]:
        if task["id"] in words and task["cluster"] == cluster and "SCANCEL_NAME" not in os.environ:
            task["state"] = "CANCELLED"


def main(path: Path, command: str, words: list[str]) -> int:
    state = json.loads(path.read_text())
    state["calls"].append([command, *words])
    cluster = option(words, "clusters") or os.environ.get("SLURM_CLUSTERS")
    status = 0
    if command == "sbatch":
        sbatch(state, words, cluster)
    elif command == "squeue":
        status = squeue(state, cluster)
    elif command == "scancel":
        scancel(state, words, cluster)
    else:
        print(f"MaxArraySize = {2 if cluster else 3}")
    path.write_text(json.dumps(state))
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
