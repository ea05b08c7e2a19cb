"""Puts twin.py in place of a scenario's librdkafka clients, and says when the two count as agreeing."""

import json
import math
import pathlib
import re
import sys

MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000}
BYTES = {"KB": 1000, "KiB": 1024}


def plain(value):
    """As a number of milliseconds or bytes, if it has a unit."""
    found = re.fullmatch(r"(\d+)([a-zA-Z]+)", str(value))
    return int(found[1]) * {**MILLISECONDS, **BYTES}[found[2]] if found else value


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
        if producer.get("client") != "librdkafka":
            scenario.setdefault("producers", {})[name] = producer
            continue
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


def agree(modelled, real, slack=3):
    """Harm must show in both or in neither. Its size hangs on timing, so it may differ by a tenth, or by `slack`."""
    return (modelled == 0) == (real == 0) and math.isclose(modelled, real, rel_tol=0.1, abs_tol=slack)
