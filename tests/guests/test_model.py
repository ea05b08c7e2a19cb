"""`client: librdkafka` against the real library: each scenario of the library below is played once with the model, and
once with twin.py in place of every client. Both must do the same harm.
"""

import json
import math
import pathlib
import re
import sys

import yaml
from guest_support import GuestTest
from support import ROOT

SCENARIOS = [
    "acks-all-of-one",
    "acks-one",
    "acks-zero",
    "auto-commit-repeats",
    "batch-too-large",
    "controller-quorum-lost",
    "groups-share-or-copy",
    "hot-key",
    "idle-consumers",
    "linger-and-compression",
    "long-session-stalls",
    "new-group-starts-at-end",
    "one-bootstrap-server",
    "power-loss-unflushed",
    "retry-duplicates",
    "retry-reordering",
    "rolling-restart-rebalances",
    "send-blocks",
    "unclean-leader-election",
]
COUNTS = ["sent", "acked", "lost", "dropped", "duplicated", "reordered", "processed", "skipped", "reprocessed"]
MEASURES = ["rebalances", "max_delay", "unavailable", "produce_requests"]
# Elsewhere the number of requests hangs on how soon the client connects, which the model does not follow.
ABOUT_BATCHES = ["linger-and-compression", "retry-duplicates"]
JAVA_ONLY = {"max.block.ms"}
MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000}
BYTES = {"KB": 1000, "KiB": 1024}


def plain(value):
    """As a number of milliseconds or bytes, if it has a unit."""
    found = re.fullmatch(r"(\d+)([a-zA-Z]+)", str(value))
    return int(found[1]) * {**MILLISECONDS, **BYTES}[found[2]] if found else value


def with_model(scenario):
    scenario = json.loads(json.dumps({key: value for key, value in scenario.items() if key not in ("expect", "fix")}))
    for client in [*scenario.get("producers", {}).values(), *scenario.get("consumers", {}).values()]:
        client["client"] = "librdkafka"
        client["config"] = {name: value for name, value in client.get("config", {}).items() if name not in JAVA_ONLY}
    scenario["expect"] = dict.fromkeys(["lost", "dropped", "skipped", "exits"], "any")
    return scenario


def twin_of(name, client, **keys):
    spec = {"size": 100, "process": 0, **client}
    spec.update(size=plain(spec["size"]), process=plain(spec["process"]) / 1000)
    spec["config"] = {"client.id": name, **{key: plain(value) for key, value in client["config"].items()}}
    if "group" in keys:
        spec["config"]["group.id"] = keys["group"]
    run = [sys.executable, str(pathlib.Path(__file__).with_name("twin.py")), json.dumps(spec)]
    return {"run": run, "start": client.get("start", "0s"), **keys}


def with_twins(modelled):
    scenario = {key: value for key, value in modelled.items() if key not in ("producers", "consumers")}
    programs = scenario["programs"] = {}
    for name, producer in modelled.get("producers", {}).items():
        programs[name] = twin_of(
            name, producer, input={key: producer[key] for key in ("count", "every") if key in producer}
        )
    for name, consumer in modelled.get("consumers", {}).items():
        hosts = [f"{name}-{number + 1}" for number in range(consumer.get("instances", 1))]
        group = consumer["config"].get("group.id", name)
        programs.update({host: twin_of(name, consumer, group=group, topics=consumer["topics"]) for host in hosts})
        steps = json.dumps(scenario.get("steps", [])).replace(f'"{name}"', json.dumps(hosts)).replace(f'"{name}.', '"')
        scenario["steps"] = json.loads(steps)
    return scenario


def agree(modelled, real):
    """Harm must show in both or in neither. Its size hangs on timing, so it may differ by a tenth, or by 3."""
    return (modelled == 0) == (real == 0) and math.isclose(modelled, real, rel_tol=0.1, abs_tol=3)


class Model(GuestTest):
    def figures_of(self, scenario):
        result = self.play(self.write("s.yaml", json.dumps(scenario)))
        figures = {**result["counts"], **result["measures"]}
        return {name: round(figures[name]) for name in COUNTS + MEASURES}

    def test_the_comparison_can_fail(self):
        self.assertEqual([agree(100, 105), agree(100, 120), agree(0, 1)], [True, False, False])

    def test_it_agrees_with_the_real_library(self):
        for name in SCENARIOS:
            with self.subTest(name):
                scenario = with_model(yaml.safe_load((ROOT / f"scenarios/library/{name}.yaml").read_text()))
                modelled, real = self.figures_of(scenario), self.figures_of(with_twins(scenario))
                if name not in ABOUT_BATCHES:
                    del real["produce_requests"]
                self.assertEqual(
                    {key: (modelled[key], real[key]) for key in real if not agree(modelled[key], real[key])}, {}
                )
