"""Built-in scenarios, played by the real Java clients of their release against `klamm serve`, and by Klamm's own."""

import json
import re
import threading
import time
from collections import Counter
from functools import partial

import yaml

from interop.harness.case import CASES, Case, Entry, Program, pairs, wait_for
from interop.harness.components import KLAMM, java
from interop.harness.served import Served
from interop.harness.wire import Message

NAMES = ["network-pull", "unclean-leader-election", "retry-reordering", "offset-expiry"]
CLIENTS = {"1.1": "clients-1.1.1", "2.8": "clients-2.8.2"}
# Real clients keep real time, so a count may be off by this share of the records sent.
TOLERANCE = 0.02
# A real run takes one side of each race, such as whether an evicted consumer's fetch is answered before its heartbeat.
# All its counts must agree with those of one of these seeds.
SEEDS = range(1, 11)
UNITS = {"ms": 0.001, "s": 1, "m": 60}


def seconds(duration: str) -> float:
    ((number, unit),) = re.findall(r"^(\d+)(\w+)$", duration)
    return int(number) * UNITS[unit]


def merged(base: Message, fix: Message) -> Message:
    both = {key: merged(base[key], part) for key, part in fix.items() if isinstance(base.get(key), dict)}
    return base | fix | {key: part for key, part in both.items() if key != "expect"}


class RealClients:
    """The scenario's one producer, and its consumer if it has one."""

    def __init__(self, case: Case, kafka: Served, scenario: Message) -> None:
        self.case, self.kafka, self.scenario = case, kafka, scenario
        ((name, self.sender),) = scenario["producers"].items()
        self.topic = self.sender["topic"]
        self.values = [f"{name}-{number + 1}" for number in range(self.sender["count"])]
        self.consumers: list[Program] = []
        self.producer = self._start("produce", name, {"warm.up.topic": "warm-up", **self.sender["config"]})
        wait_for("the producer", self.producer.lines)

    def _start(self, mode: str, name: str, config: Message) -> Program:
        settings = {key: f"{seconds(value) * 1000:.0f}" for key, value in config.items() if key.endswith(".ms")}
        command = [*java(CLIENTS[self.scenario["kafka"]], "Client"), mode, self.kafka.bootstrap, self.topic]
        return self.case.start(name, [*command, *pairs({"client.id": name, **config, **settings})])

    def start_consumer(self) -> None:
        for name, reader in self.scenario.get("consumers", {}).items():
            config = {"group.id": name, "enable.auto.commit": "commit" not in reader, **reader["config"]}
            self.consumers.append(self._start("consume", name, config))

    def send(self, began: float) -> None:
        for number, value in enumerate(self.values):
            time.sleep(max(began + number * seconds(self.sender.get("every", "10ms")) - time.monotonic(), 0))
            self.producer.feed([value])

    def take(self, step: Message) -> None:
        if step.get("stop") in self.scenario.get("consumers", {}):
            self.consumers[-1].terminate()
        elif step.get("start") in self.scenario.get("consumers", {}):
            self.start_consumer()
        else:
            self.kafka.step({verb: what for verb, what in step.items() if verb not in ("at", "after")})

    def count(self) -> dict[str, int]:
        acked = {line.split()[1] for line in self.producer.finish() if line.startswith("acked")}
        self.kafka.recover()
        size = len(self.kafka.topic(self.topic)["Partitions"])
        logs = [self.kafka.values(self.topic, index) for index in range(size)]
        stored = Counter(value for log in logs for value in log)
        for group in self.scenario.get("consumers", {}):
            describe = partial(self.kafka.call, self.kafka.coordinator(group), "DescribeGroups", 0, {"Groups": [group]})
            wait_for("the consumer", lambda: describe()["Groups"][0]["GroupState"] == "Stable")  # noqa: B023
            wait_for("its commits", lambda: sum(self.kafka.committed(group, self.topic, size)) == stored.total())  # noqa: B023
        processed = [line for consumer in self.consumers for line in consumer.output.read_text().split()]
        numbers = [[self.values.index(value) for value in dict.fromkeys(log)] for log in logs]
        return {
            "acked": len(acked),
            "lost": len(acked - stored.keys()),
            "dropped": len(set(self.values) - acked - stored.keys()),
            "duplicated": stored.total() - len(stored),
            "reordered": sum(number < max(log[: at + 1]) for log in numbers for at, number in enumerate(log)),
            "processed": len(processed),
            "reprocessed": len(processed) - len(set(processed)),
        }


def play_for_real(case: Case, scenario: Message) -> dict[str, int]:
    kafka = Served(case, {key: scenario[key] for key in ("kafka", "cluster", "topics") if key in scenario})
    kafka.create_topic("warm-up", [[1]])
    clients = RealClients(case, kafka, scenario)
    clients.start_consumer()
    steps = list(scenario["steps"])
    # Steps come before any send that is due at the same time.
    while steps and steps[0].get("at", "0s") == "0s" and "after" not in steps[0]:
        clients.take(steps.pop(0))
    began = time.monotonic()
    sender = threading.Thread(target=clients.send, args=[began], daemon=True)
    sender.start()
    for step in steps:
        due = began + seconds(step["at"]) - time.monotonic() if "at" in step else seconds(step.get("after", "0s"))
        time.sleep(max(due, 0))
        clients.take(step)
    sender.join()
    return clients.count()


def agree(real: dict[str, int], own: dict[str, int]) -> bool:
    def is_near(count: str) -> bool:
        # How many records share the refused batch depends on the speed of the real client's threads.
        return count == "reordered" or abs(real[count] - own[count]) <= TOLERANCE * own["sent"]

    return all(is_near(count) and bool(real[count]) == bool(own[count]) for count in real)


def compare(name: str, fixed: bool, case: Case) -> str:
    scenario = yaml.safe_load("\n".join(case.start("show", [KLAMM, "show", name]).finish()))
    real = play_for_real(case, merged(scenario, scenario["fix"]) if fixed else scenario)
    for seed in SEEDS:
        run = case.start("run", [KLAMM, "run", name, f"--seed={seed}", "--json", "-", *["--fixed"] * fixed])
        own = json.loads("\n".join(run.finish()))["counts"]
        report = ", ".join(f"{count} {real[count]}/{own[count]}" for count in real if real[count] or own[count])
        if agree(real, own):
            return f"real/seed {seed}: {report}"
    raise AssertionError(f"no seed agrees; real/the last: {report}")


for name in NAMES:
    CASES[f"headlines/{name}"] = Entry(partial(compare, name, False))
    CASES[f"headlines/{name}-fixed"] = Entry(partial(compare, name, True))
