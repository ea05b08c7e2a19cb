"""Apache Kafka's own jars as the brokers of `klamm run`. No verdict here rests on the model."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml

from interop.harness.case import Case, case_named, expect_equal
from interop.harness.components import ROOT, SOURCE, kafka_release
from interop.harness.simulated import CORES, simulate
from interop.harness.wire import Message

RUNS_OF_A_SEED = 10
# The default only from 3.0.
WITH_ALL_ACKS = ("--set=x:acks=all", "--set=y:acks=all")


class HistoricBug(NamedTuple):
    """A built-in scenario, whose `fix` says what to expect once the bug is gone."""

    scenario: str
    release_with: str
    release_without: str
    mode: str = "kraft"
    options: tuple[str, ...] = ()


HISTORIC_BUGS = {
    "KAFKA-13141": HistoricBug("kafka-13141", "2.8.0", "3.5.2", "zookeeper", WITH_ALL_ACKS),
    "KAFKA-13194": HistoricBug("kafka-13194", "2.8.0", "3.5.2", "zookeeper"),
    "KIP-890": HistoricBug("kip-890", "3.5.2", "3.9.1"),
    "KIP-966": HistoricBug("kip-966", "3.9.1", "4.2.1"),
    "KAFKA-17754": HistoricBug("kafka-17754", "3.9.1", "4.2.1"),
}


def on_real(release: str, scenario: Path, *options: str) -> Message:
    result = simulate("run", scenario, f"--real-kafka={kafka_release(release)}", *options)
    expect_equal("the brokers", result["real_kafka"], release)
    return result


def shows_and_goes(bug: HistoricBug, case: Case) -> str:
    file = yaml.safe_load((ROOT / f"scenarios/library/{bug.scenario}.yaml").read_text())
    cured = file.pop("fix")["expect"]
    del file["bugs"]
    file["cluster"] = file.get("cluster", {}) | {"mode": bug.mode}
    # Harm is a violation only where a release promises otherwise, which one with the bug did not.
    harm = {name: bound for name, bound in file["expect"].items() if name != "violations"}
    seen = []
    for release, expect in ((bug.release_with, harm), (bug.release_without, cured)):
        scenario = case.folder / f"{release}.yaml"
        scenario.write_text(yaml.safe_dump(file | {"expect": expect}))
        figures = {each["name"]: each["actual"] for each in on_real(release, scenario, *bug.options)["expectations"]}
        seen.append(f"{release}: " + ", ".join(f"{name} {figures[name]}" for name in expect))
    return "; ".join(seen)


def repeats(release: str, case: Case) -> str:
    """Half of the runs take the jars from a copy. Each half prepares them in a cache of its own."""
    scenario = Path(shutil.copy(SOURCE / "real/repeats.yaml", case.folder))
    copy = shutil.copytree(kafka_release(release), case.folder / "another/and/longer/libs").parent

    def play(number: int) -> str:
        folder, cache = (copy, "a") if number % 2 else (kafka_release(release), "another/cache")
        env = {"XDG_CACHE_HOME": str(case.folder / "caches" / cache)}
        return str(simulate("run", scenario, f"--real-kafka={folder}", env=env)["trace_hash"])

    with ThreadPoolExecutor(CORES) as pool:
        hashes = Counter(pool.map(play, range(RUNS_OF_A_SEED)))
    shutil.rmtree(case.folder / "caches")
    assert len(hashes) == 1, f"one seed gave {hashes}"
    return f"{hashes.total()} runs gave {next(iter(hashes))}"


def plays(name: str, release: str, mode: str, case: Case) -> str:
    file = yaml.safe_load((SOURCE / f"real/{name}.yaml").read_text())
    file["cluster"]["mode"] = mode
    scenario = case.folder / f"{name}.yaml"
    scenario.write_text(yaml.safe_dump(file))
    return ", ".join(on_real(release, scenario)["faults_played"])


def agrees_on_who_decides(release: str, features: dict[str, str], acked: int, replicas: int, case: Case) -> str:
    """`acked` is of writes to an ISR of one. `replicas` are one broker's, with those of a topic that it had created."""
    file = yaml.safe_load((SOURCE / "real/controllers.yaml").read_text())
    file["cluster"]["features"] = features
    file["expect"] |= {"shop.acked": acked, "broker-1.replicas": replicas}
    scenario = case.folder / "controllers.yaml"
    scenario.write_text(yaml.safe_dump(file))
    on_real(release, scenario)
    return f"{acked} acked, {replicas} replicas"


for bug_id, historic_bug in HISTORIC_BUGS.items():
    case_named(f"real/bugs/{bug_id}")(partial(shows_and_goes, historic_bug))
for version in ("3.9.1", "4.4.0"):
    case_named(f"real/repeats/{version}", alone=True)(partial(repeats, version))
for verbs, version, metadata in (
    ("hosts", "4.4.0", "kraft"),
    ("hosts", "3.9.1", "zookeeper"),
    ("admin", "4.4.0", "kraft"),
    ("admin", "3.3.2", "kraft"),
    ("admin", "2.8.0", "zookeeper"),
):
    case_named(f"real/verbs/{verbs}-{version}")(partial(plays, verbs, version, metadata))
for name, version, levels, acked_alone, held in (
    ("3.9.1", "3.9.1", {}, 0, 5),
    ("4.2.1", "4.2.1", {}, 20, 5),
    ("4.3.1", "4.3.1", {}, 20, 6),
    ("old-metadata", "4.2.1", {"metadata.version": "3.9"}, 0, 5),
    ("feature-on", "4.2.1", {"metadata.version": "4.0-IV1", "eligible.leader.replicas.version": "1"}, 20, 5),
):
    case_named(f"real/controllers/{name}")(partial(agrees_on_who_decides, version, levels, acked_alone, held))
