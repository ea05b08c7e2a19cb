"""Measures the CPU time and memory of a whole tree of processes."""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from interop.harness.case import Command, expect_equal
from interop.harness.components import KLAMM

PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    cpu_seconds: float = 0
    wall_seconds: float = 0
    sim_seconds: float = 0
    megabytes: float = 0


def cpu_of_children() -> float:
    """Waits for them all first. Orphans are among them, since this process is their subreaper."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def measured() -> Iterator[Cost]:
    cost, cpu, began = Cost(), cpu_of_children(), time.perf_counter()
    yield cost
    cost.cpu_seconds, cost.wall_seconds = cpu_of_children() - cpu, time.perf_counter() - began


def megabytes_of_descendants() -> float:
    """Their proportional set size, in which a shared page counts once."""
    children = defaultdict(list)
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children[stat.read_text().rpartition(")")[2].split()[1]].append(stat.parent.name)
    kilobytes, pending = 0, children[str(os.getpid())]
    while pending:
        process = pending.pop()
        pending += children[process]
        with suppress(OSError):
            lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
            kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kilobytes / 1024


def adopt_orphans() -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError("cannot become a subreaper")


def cost_of_fuzz(arguments: Command, folder: Path) -> Cost:
    """Of one worker's whole search, which must pass."""
    result = folder / "result.json"
    command: Command = [KLAMM, "fuzz", *arguments, "--jobs=1", "--no-shrink", f"--json={result}"]
    with measured() as cost, subprocess.Popen(command, stdout=sys.stderr, cwd=folder) as fuzz:
        while fuzz.poll() is None:
            cost.megabytes = max(cost.megabytes, megabytes_of_descendants())
            time.sleep(0.25)
    expect_equal(f"the status of fuzz on {arguments[0]}", fuzz.returncode, 0)
    cost.sim_seconds = json.loads(result.read_text())["sim_seconds"]
    return cost
