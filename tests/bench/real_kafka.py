"""Prints the table of docs/performance.md on real brokers under `klamm fuzz`."""

import json
import os
import tempfile
from pathlib import Path

import yaml
from costs import Cost, adopt_orphans, cost_of_fuzz
from interop.harness.components import kafka_release

RELEASE = os.environ.get("KAFKA", "4.4.0")
# The 20th seed is run twice, and the 64th from a start of its own.
SEEDS = int(os.environ.get("SEEDS", "19"))
SCENARIO = Path(__file__).with_name("real-kafka.yaml")


def cost_of(scenario: Path, seeds: int, folder: Path) -> Cost:
    return cost_of_fuzz([scenario, f"--real-kafka={kafka_release(RELEASE)}", f"--seeds={seeds}"], folder)


def main() -> None:
    adopt_orphans()
    with tempfile.TemporaryDirectory() as name:
        folder, whole = Path(name), yaml.safe_load(SCENARIO.read_text())
        # The same cluster with nothing to do ends as soon as it has started.
        idle = folder / "start.yaml"
        idle.write_text(json.dumps({key: whole[key] for key in ("cluster", "topics")}))
        start, search = cost_of(idle, 1, folder), cost_of(SCENARIO, SEEDS, folder)
    print("| Real Kafka | Seeds | CPU a seed | Simulated a seed | CPU of the shared start | Peak memory |")
    print("|---|---:|---:|---:|---:|---:|")
    print(
        f"| {RELEASE} | {SEEDS} | {(search.cpu_seconds - start.cpu_seconds) / SEEDS:.1f} s "
        f"| {search.sim_seconds / SEEDS:.0f} s | {start.cpu_seconds:.1f} s | {search.megabytes:,.0f} MB |"
    )


if __name__ == "__main__":
    main()
