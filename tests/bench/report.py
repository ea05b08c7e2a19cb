"""Runs every benchmark, and prints the tables of docs/performance.md."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HEADLINES = ["network-pull", "retry-reordering", "unclean-leader-election", "offset-expiry"]
SAFE_SETTINGS = str(ROOT / "scenarios/soak/safe-settings.yaml")


@dataclass
class Cost:
    seconds: float
    megabytes: float
    messages: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def workload(brokers: int = 3, partitions: int = 30, records: int = 30_000, seconds: int = 60) -> str:
    """A producer and a consumer, with the records spread evenly over the time."""
    every = f"{seconds * 1_000_000 // records}us"
    return f"""
cluster: {{brokers: {brokers}}}
topics: {{orders: {{partitions: {partitions}, replicas: 3}}}}
producers: {{shop: {{topic: orders, count: {records}, every: {every}, keys: {records}}}}}
consumers: {{billing: {{topics: [orders], process: 0ms, config: {{auto.offset.reset: earliest}}}}}}
expect: {{acked: {records}, processed: {records}}}
"""


def restarts(count: int, verb: str, role: str) -> str:
    """One every 15 s, of each broker in turn or of the active controller, with a few records in between."""
    hosts = [f"broker-{number % 3 + 1}" if role == "brokers" else "controller" for number in range(count)]
    steps = ", ".join(f"{{after: 15s, {verb}: {host}, for: 1s}}" for host in hosts)
    return f"""
cluster: {{brokers: 3, controllers: 3}}
topics: {{orders: {{partitions: 3, replicas: 3}}}}
producers: {{shop: {{topic: orders, count: {count * 3}, every: 5s}}}}
consumers: {{billing: {{topics: [orders], config: {{auto.offset.reset: earliest}}}}}}
steps: [{steps}]
expect: {{acked: {count * 3}, reprocessed: any}}
"""


@dataclass
class Commands:
    klamm: Path
    folder: Path

    def cost(self, *arguments: str, repeats: int = 3) -> Cost:
        """The median of whole processes, by the wall clock."""
        result = self.folder / "result.json"
        costs = []
        for _ in range(repeats):
            began = time.perf_counter()
            process = subprocess.Popen(
                [self.klamm, *arguments, "--json", result], stdout=subprocess.DEVNULL, cwd=self.folder
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
            if status != 0:
                raise RuntimeError(f"klamm {' '.join(arguments)} failed")
            costs.append(Cost(seconds, usage.ru_maxrss / 1024, json.loads(result.read_text())["messages"]))
        median = statistics.median_low(cost.seconds for cost in costs)
        return next(cost for cost in costs if cost.seconds == median)

    def cost_of_workload(self, repeats: int = 3, **sizes: int) -> Cost:
        (self.folder / "workload.yaml").write_text(workload(**sizes))
        return self.cost("run", "workload.yaml", repeats=repeats)

    def cost_of_restarts(self, count: int, verb: str, role: str) -> Cost:
        (self.folder / "restarts.yaml").write_text(restarts(count, verb, role))
        return self.cost("run", "restarts.yaml")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def benchmarks_of(*command: str | Path) -> dict[str, Any]:
    repeated = ["--benchmark_repetitions=3", "--benchmark_format=json"]
    output = subprocess.run([*command, *repeated], stdout=subprocess.PIPE, cwd=ROOT, check=True).stdout
    runs = json.loads(output)["benchmarks"]
    if errors := [run["name"] for run in runs if run.get("error_occurred")]:
        raise RuntimeError(f"these benchmarks failed: {errors}")
    medians = [run for run in runs if run.get("aggregate_name") == "median"]
    return {run["run_name"].removeprefix("seeds_of/").split("/")[0]: run for run in medians}


def report_speed(build: Path, commands: Commands) -> None:
    runs = benchmarks_of(build / "tests/bench/klamm_bench") | benchmarks_of(build / "tests/bench/simgrid_bench")
    floor, alone, simgrid = (runs[name]["messages"] / 1e6 for name in ("bare_fibers", "simulator_alone", "simgrid"))
    whole = runs["safe_settings"]
    print("| Measure | Figure | Beside |\n|---|---|---|")
    row("`sim/` alone", f"{alone:.1f} M messages/s", f"1/{floor / alone:.1f} of the floor's {floor:.1f} M")
    row("", "", f"{alone / simgrid:.1f} times SimGrid's {simgrid:.2f} M")
    each = 1e6 / whole["messages"]
    row("Whole stack", f"{each:.2f} µs a message", f"{each * floor:.0f} times the floor's")
    row("", f"{whole['seeds']:.0f} seeds/s", f"{whole['sim_seconds']:,.0f} times real time")
    row("An empty world", f"{runs['empty_world']['real_time']:.2f} ms", "")
    row("`skip: 8d`", f"{runs['skip_8_days']['real_time']:.0f} ms", "")
    guest = runs["real_librdkafka_timeout"]
    row("Real librdkafka's timeout", f"{guest['real_time']:.0f} ms", f"{guest['sim_seconds']:,.0f} times real time")
    for name in HEADLINES:
        row(f"`klamm run {name}`", f"{commands.cost('run', name, repeats=21).seconds * 1000:.0f} ms", "")
    one, two = (commands.cost("fuzz", SAFE_SETTINGS, "--seeds=200", f"--jobs={jobs}") for jobs in (1, 2))
    row("`fuzz --jobs 2`", f"{two.megabytes:.0f} MB a worker", f"{one.seconds / two.seconds:.2f} times `--jobs 1`")


def report_scale(commands: Commands) -> None:
    print("\n| Ten times the | From | To | Time | Memory |\n|---|---|---|---:|---:|")
    steps = {
        "records": ({}, 30_000),
        "partitions": ({}, 300),
        "seconds": ({"records": 100}, 300),
        "brokers": ({"partitions": 300}, 3),
    }
    for name, (rest, size) in steps.items():
        small, large = (commands.cost_of_workload(**rest, **{name: size * times}) for times in (1, 10))
        ratio = f"{large.seconds / small.seconds:.1f}"
        if name == "brokers":
            ratio = f"{large.seconds / large.messages / (small.seconds / small.messages):.2f} a message"
        row(name, f"{size:,}: {small}", f"{size * 10:,}: {large}", ratio, f"{large.megabytes / small.megabytes:.1f}")
    for verb, role in itertools.product(("kill", "stop"), ("brokers", "controllers")):
        small, large = (commands.cost_of_restarts(count, verb, role) for count in (100, 1000))
        ratios = f"{large.seconds / small.seconds:.1f}", f"{large.megabytes / small.megabytes:.1f}"
        row(f"{verb}s of {role}", f"100: {small}", f"1,000: {large}", *ratios)
    largest = commands.cost_of_workload(repeats=1, brokers=100, partitions=10_000, records=1_000_000)
    print(f"\n100 brokers, 10,000 partitions and a million records: {largest}")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        commands = Commands(build / "klamm", Path(folder))
        report_speed(build, commands)
        report_scale(commands)


if __name__ == "__main__":
    main()
