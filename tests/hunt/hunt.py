"""Hunts Kafka's historic bugs blind, and prints the table of docs/fuzzing.md.

Each hunt switches one bug on and fuzzes the scenarios of scenarios/hunt in turn, on one core, until a seed fails in a
way that it does not with that bug off. Finished hunts are kept under --out, so a second call goes on where one stopped.
"""

import argparse
import json
import math
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SCENARIOS = sorted((ROOT / "scenarios/hunt").glob("*.yaml"))
BUGS = sorted(path.stem.upper() for prefix in ("kip", "kafka") for path in ROOT.glob(f"scenarios/library/{prefix}-*"))
# Later rules that would mask a bug, and so are switched back with it.
NEEDS = {"KAFKA-3410": ["KIP-101", "KIP-966"], "KIP-890": ["KAFKA-17754"]}
# Missing any other fails the hunt.
OUT_OF_REACH = ["KIP-903"]
FIRST_SEEDS = [1 + start * 1_000_000 for start in range(5)]
SEEDS_A_TURN = 50


@dataclass
class Outcome:
    seeds: int
    cpu_seconds: float
    scenario: str = ""  # empty if nothing was found
    seed: int = 0
    signal: str = ""
    steps: int = 0


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Hunt:
    klamm: Path
    bug: str
    first_seed: int
    limit: float
    folder: Path

    def fuzz(self, scenario: Path, first_seed: int, seeds: int, *flags: str) -> Any:
        needs = [f"--bug={need}" for need in NEEDS.get(self.bug, [])]
        command = [str(self.klamm), "fuzz", str(scenario), f"--first-seed={first_seed}", f"--seeds={seeds}", "--jobs=1"]
        done = subprocess.run([*command, *needs, *flags, f"--out={self.folder}", "--json=-"], stdout=subprocess.PIPE)
        if done.returncode > 1:
            raise RuntimeError(f"{self.bug}: {scenario.name} from seed {first_seed} ended with {done.returncode}")
        return json.loads(done.stdout)["failures"]

    def turns(self) -> Iterator[tuple[Path, int]]:
        return ((scenario, seed) for seed in count(self.first_seed, SEEDS_A_TURN) for scenario in SCENARIOS)

    def is_the_bug(self, scenario: Path, failure: Any) -> bool:
        without = self.fuzz(scenario, failure["seed"], 1, f"--bug={self.bug}=off", "--no-shrink")
        return all(other["kind"] != failure["kind"] for other in without)

    def search(self) -> Outcome:
        began = cpu_seconds_of_children()
        outcome = Outcome(0, 0)
        for scenario, seed in self.turns():
            failures = self.fuzz(scenario, seed, SEEDS_A_TURN, f"--bug={self.bug}", "--no-shrink")
            outcome = Outcome(outcome.seeds + SEEDS_A_TURN, cpu_seconds_of_children() - began)
            if found := next((failure for failure in failures if self.is_the_bug(scenario, failure)), None):
                (shrunk,) = self.fuzz(scenario, found["seed"], 1, f"--bug={self.bug}")
                signal = shrunk["mechanism"].split(":")[0] if shrunk["kind"] == "violations" else shrunk["kind"]
                return Outcome(
                    outcome.seeds, outcome.cpu_seconds, scenario.stem, found["seed"], signal, shrunk["steps"]
                )
            if outcome.cpu_seconds >= self.limit:
                break
        return outcome

    def run(self) -> Outcome:
        kept = self.folder / "hunt.json"
        if kept.exists():
            outcome = Outcome(**json.loads(kept.read_text()))
            if outcome.scenario or outcome.cpu_seconds >= self.limit:
                return outcome
        outcome = self.search()
        self.folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(asdict(outcome)))
        return outcome


def row(bug: str, outcomes: list[Outcome]) -> str:
    finds = [outcome for outcome in outcomes if outcome.scenario]
    ranked = sorted(outcomes, key=lambda outcome: outcome.cpu_seconds if outcome.scenario else math.inf)
    median = ranked[len(ranked) // 2]
    above = "" if median.scenario else "> "
    steps = statistics.median_high(find.steps for find in finds) if finds else ""
    signals = ", ".join(f"`{signal}`" for signal in sorted({find.signal for find in finds}))
    return f"| {bug} | {len(finds)} | {above}{median.seeds:,} | {above}{median.cpu_seconds:.1f} | {steps} | {signals} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", default=BUGS, help="which to hunt; all, if none is named")
    parser.add_argument("--klamm", type=Path, default=ROOT / "build/release/klamm")
    parser.add_argument("--out", type=Path, default=ROOT / "build/soak/hunts")
    parser.add_argument("--limit", type=float, default=60, help="CPU seconds for each hunt")
    parser.add_argument("--jobs", type=int, help="hunts side by side")
    options = parser.parse_args()

    print("| Bug | Found, of 5 | Seeds | CPU seconds | Steps | Signals |\n|---|---:|---:|---:|---:|---|")
    missed = False
    with ProcessPoolExecutor(options.jobs) as pool:
        for bug in options.bugs:
            hunts = [
                Hunt(options.klamm, bug, seed, options.limit, options.out / f"{bug}-{seed}") for seed in FIRST_SEEDS
            ]
            outcomes = list(pool.map(Hunt.run, hunts))
            print(row(bug, outcomes), flush=True)
            missed = missed or not (bug in OUT_OF_REACH or any(outcome.scenario for outcome in outcomes))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
