"""Has real brokers confirm each built-in scenario, harm and cure, and random plans of scenarios/soak.

Each result is kept under build/interop/confirm, so a second call goes on where the first stopped.
"""

import argparse
import hashlib
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from interop.compare.confirm_table import Outcome, table
from interop.harness.case import Case, case_named
from interop.harness.components import BUILD, KLAMM, ROOT, kafka_release
from interop.harness.simulated import CORES

RESULTS = BUILD / "confirm"
RELEASES = ["2.8.0", "3.5.2", "3.9.1", "4.2.1", "4.4.0"]
DEFAULT_RELEASE = "4.2"
PLANS = 60
# The first seed of a family has the same plan under `klamm run` with and without --real-kafka.
SEEDS_OF_A_FAMILY = 64
LONGEST_RUN = 3600


@dataclass(frozen=True)
class Job:
    scenario: str  # a built-in name, or soak/NAME
    part: str  # harm, cure, or seed-N
    release: str
    arguments: tuple[str, ...]
    switches_bugs: bool = False
    upgrades: tuple[str, ...] = ()  # the releases whose jars must lie beside its own

    @property
    def name(self) -> str:
        return f"{self.scenario}/{self.part}"

    @property
    def file(self) -> Path:
        return RESULTS / f"{self.name.replace('/', '.')}.json"


def nearest_release(stated: object) -> str:
    major, minor = map(int, str(stated or DEFAULT_RELEASE).split(".")[:2])

    def distance(release: str) -> tuple[int, int]:
        other_major, other_minor, _ = map(int, release.split("."))
        return abs(other_major - major), abs(other_minor - minor)

    return min(RELEASES, key=distance)


def runs_on_real_brokers(path: Path) -> bool:
    """They have no object store; the case kafka/tiering compares tiered storage."""
    return "remote.log.storage.system.enable" not in path.read_text()


def upgrades_of(file: dict[str, Any]) -> tuple[str, ...]:
    steps = [*file.get("steps", []), *file.get("meanwhile", [])]
    return tuple(nearest_release(step["upgrade"]["to"]) for step in steps if "upgrade" in step)


def all_jobs() -> list[Job]:
    jobs = []
    for path in sorted(filter(runs_on_real_brokers, (ROOT / "scenarios/library").glob("*.yaml"))):
        file = yaml.safe_load(path.read_text())
        name, bugs = path.stem, "bugs" in file
        jobs.append(Job(name, "harm", nearest_release(file.get("kafka")), (name,), bugs, upgrades_of(file)))
        if "fix" in file:
            fixed = file | file["fix"]
            release = nearest_release(fixed.get("kafka"))
            jobs.append(Job(name, "cure", release, (name, "--fixed"), "bugs" in fixed, upgrades_of(fixed)))
    soak = sorted(filter(runs_on_real_brokers, (ROOT / "scenarios/soak").glob("*.yaml")))
    for number in range(PLANS):
        path, seed = soak[number % len(soak)], 1 + number // len(soak) * SEEDS_OF_A_FAMILY
        file = yaml.safe_load(path.read_text())
        release = nearest_release(file.get("kafka", RELEASES[-1]))
        arguments = (str(path.relative_to(ROOT)), f"--seed={seed}")
        jobs.append(Job(f"soak/{path.stem}", f"seed-{seed}", release, arguments, upgrades=upgrades_of(file)))
    return jobs


def hash_of(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()


def hash_of_klamm() -> str:
    return hash_of(KLAMM, KLAMM.with_name("libklamm-preload.so"))


def input_of(job: Job) -> str:
    source = ROOT / "scenarios" / f"{job.scenario if '/' in job.scenario else f'library/{job.scenario}'}.yaml"
    return f"{job.release} {hash_of(source)}"


def stored(job: Job) -> Outcome | None:
    """None unless it is of this scenario's present text and release."""
    outcome = Outcome(**json.loads(job.file.read_text())) if job.file.exists() else None
    return outcome if outcome and outcome.input == input_of(job) else None


def play(job: Job) -> Outcome:
    for release in job.upgrades:
        kafka_release(release)
    folder = kafka_release(job.release).relative_to(ROOT)
    outcome = Outcome(job.scenario, job.part, job.release, job.switches_bugs, hash_of_klamm(), input_of(job))
    command = [str(KLAMM), "confirm", *job.arguments, f"--real-kafka={folder}", "--json=-"]
    began = time.monotonic()
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=LONGEST_RUN)
        outcome.status, outcome.errors = done.returncode, done.stderr[-4000:]
        outcome.result = json.loads(done.stdout) if done.returncode in (0, 1) else {}
    except subprocess.TimeoutExpired:
        outcome.errors = f"it was still running after {LONGEST_RUN} s"
    outcome.seconds = round(time.monotonic() - began, 1)
    RESULTS.mkdir(parents=True, exist_ok=True)
    unfinished = job.file.with_suffix(".part")
    unfinished.write_text(json.dumps(vars(outcome), indent=2))
    unfinished.replace(job.file)
    return outcome


def outcome_of(job: Job, keeps_agreeing: bool) -> Outcome:
    known = stored(job)
    # A refusal or a signal may have been the machine's doing, so those are tried again.
    if known and known.status in (0, 1, 3, None) and known.klamm == hash_of_klamm():
        outcome, cost = known, "kept"
    elif known and known.status == 0 and keeps_agreeing:
        outcome, cost = known, "older"
    else:
        outcome = play(job)
        cost = f"{outcome.seconds:.0f}s"
    mark = "ok" if outcome.is_in_order else "FAIL"
    print(f"{mark:4} {job.name:44} {job.release} {cost:>5}  {outcome.words()}\n", end="", flush=True)
    return outcome


def play_all(jobs: list[Job], at_a_time: int, keeps_agreeing: bool = False) -> list[Outcome]:
    with ThreadPoolExecutor(at_a_time) as pool:
        return list(pool.map(partial(outcome_of, keeps_agreeing=keeps_agreeing), jobs))


@case_named("kafka/confirm", alone=True)
def confirm_everything(_case: Case) -> str:
    outcomes = play_all(all_jobs(), CORES)
    wrong = [f"{outcome.scenario}/{outcome.part}" for outcome in outcomes if not outcome.is_in_order]
    assert not wrong, f"{len(wrong)} of {len(outcomes)} runs do not agree: {', '.join(wrong)}"
    return f"{sum(outcome.status == 0 for outcome in outcomes)} runs agree"


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev interop confirm", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="acks-one, acks-one/cure, soak, soak/plain, or a glob")
    parser.add_argument("--jobs", type=int, default=CORES, help="runs at a time (one for each core)")
    parser.add_argument("--keep-agreeing", action="store_true", help="keep what agreed under an earlier klamm binary")
    parser.add_argument("--table", action="store_true", help="run nothing, and print the results so far as Markdown")
    parser.add_argument("--list", action="store_true", help="only print the names")
    arguments = parser.parse_args(words)

    jobs, chosen = all_jobs(), dict[Job, None]()
    for pattern in arguments.names or ["*"]:
        matches = [job for job in jobs if fnmatch(job.name, pattern) or fnmatch(job.name, f"{pattern}/*")]
        if not matches:
            parser.error(f"nothing matches {pattern}; --list names the runs")
        chosen |= dict.fromkeys(matches)
    if arguments.list:
        print("\n".join(f"{job.name:44} {job.release}" for job in chosen))
        return 0
    if arguments.table:
        print(table([stored(job) or Outcome(job.scenario, job.part, job.release, errors="not run") for job in chosen]))
        return 0

    outcomes = play_all(list(chosen), max(arguments.jobs, 1), arguments.keep_agreeing)
    agreeing, wrong = sum(one.status == 0 for one in outcomes), sum(not one.is_in_order for one in outcomes)
    by_chance = sum(one.differs_by_chance for one in outcomes)
    print(f"{agreeing} agree, {by_chance} differ by chance, {wrong} differ otherwise; results are in {RESULTS}")
    return 1 if wrong else 0
