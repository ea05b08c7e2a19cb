"""Scenarios drawn at random, with odd settings and steps, neither crash Klamm nor hang it.

$KLAMM_RANDOM_SCENARIOS names the seeds, as in 1000-1999. A failure prints the scenario.
"""

import json
import os
import random
import re
import resource
import subprocess
from functools import partial

from support import KLAMM, KlammTest

# A run that spins uses this much long before any machine is too slow for an honest one.
CPU_SECONDS = int(os.environ.get("KLAMM_CPU_SECONDS", "300"))
HOST_VERBS = "isolate reject heal stop kill power_off start pause resume rolling_restart".split()
DISK_VERBS = "wipe corrupt fill_disk fail_disk slow_disk".split()
NEVER_UNDONE = "heal start resume rolling_restart corrupt".split()


class Draw:
    def __init__(self, seed, definitions):
        self.seed = seed
        self.random = random.Random(seed)
        self.definitions = definitions
        self.brokers = self.one(1, 2, 3, 3, 4)
        self.topics = {f"t{index}": self.one(1, 1, 2, 5) for index in range(self.one(1, 1, 2, 3))}
        self.producers = [f"p{index}" for index in range(self.one(1, 1, 2))]
        self.consumers = [f"c{index}" for index in range(self.one(0, 1, 1, 2))]

    def aside(self, name):
        """A stream of its own, so that a new key leaves the rest of each seed's scenario as it is."""
        return Draw(f"{self.seed} {name}", self.definitions)

    def one(self, *choices):
        return self.random.choice(choices)

    def some(self, chance, **entries):
        return {key.rstrip("_"): value for key, value in entries.items() if self.random.random() < chance}

    def word(self, definition):
        return self.one(*self.definitions[definition]["enum"])

    def time(self):
        return self.one("0s", "1ms", "20ms", "300ms", "2s", "15s")

    def config(self, definition, client="java"):
        """Settings of the schema, each with a value at or near an edge."""
        config = {}
        library = "Default of librdkafka: " if client == "librdkafka" else "Default: "
        settings = self.definitions[definition]["properties"]
        for name in self.random.sample(sorted(settings), self.one(0, 1, 2, 3)):
            shape = json.dumps(settings[name])
            if library not in shape:
                continue
            if "/flag" in shape:
                config[name] = self.one(True, False)
            elif "enum" in settings[name]:
                config[name] = self.one(*settings[name]["enum"])
            elif "/amount" in shape:
                config[name] = self.one(0, 1, 1, 2, 100, 5000, 60000, 2**20, 2**31 - 1)
        return config

    def controllers(self):
        return self.some(0.1, controller_config=self.config("broker_config"), features={"metadata.version": "3.4"})

    def upgrades(self):
        upgrade = {"host": self.one("all", "brokers", "controller"), "to": self.one("2.8", "3.9", "4.0", "4.4")}
        levels = {"metadata.version": self.one("3.9", "4.0"), "transaction.version": self.one(0, 2)}
        steps = self.some(0.2, upgrade=upgrade, set_features=levels)
        return [{"after": self.time(), verb: arguments, "optional": True} for verb, arguments in steps.items()]

    def topic(self):
        return self.one(*self.topics)

    def partition(self):
        topic = self.topic()
        return f"{topic}-{self.random.randrange(self.topics[topic])}"

    def target(self):
        role = self.one("leader", "follower", "followers")
        broker = f"broker-{self.random.randint(1, self.brokers)}"
        coordinators = [f"coordinator of {name}" for name in self.consumers]
        clients = self.producers + self.consumers
        return self.one(
            broker, broker, "brokers", "controller", f"{role} of {self.partition()}", *clients, *coordinators
        )

    def client(self, definition):
        client = self.one("java", "java", "java", "java 2.8", "java 1.1", "librdkafka")
        return {"client": client, "config": self.config(definition, client), **self.some(0.2, start=self.time())}

    def producer(self):
        return {
            "topic": self.topic(),
            "count": self.one(0, 1, 30, 120),
            **self.client("producer_config"),
            **self.some(0.4, every=self.one("0s", "1ms", "200ms"), size=self.one(0, 1, 20000), keys=self.one(1, 7)),
            **self.some(
                0.15,
                send=self.word("send"),
                close=self.word("close"),
                partitioner=self.word("built_in_partitioner"),
                on_error={"do": self.word("producer_reaction")},
                max_pending=self.one(1, 10),
                transaction={"size": self.one(1, 9), "abort_every": self.one(0, 1, 3)},
            ),
        }

    def member(self, name):
        client = self.client("consumer_config")
        if client["client"] in ("java", "librdkafka"):
            client["config"] |= self.aside(f"protocol of {name}").some(0.2, **{"group.protocol": "consumer"})
        return client

    def consumer(self, name):
        return {
            "topics": self.random.sample(sorted(self.topics), self.random.randint(1, len(self.topics))),
            **self.member(name),
            **self.aside(f"share {name}").some(0.08, share=True),
            **self.some(0.4, instances=self.one(2, 3), commit=self.word("commit"), process=self.one("1ms", "300ms")),
            **self.some(
                0.15,
                fail={"every": self.one(1, 7), "times": self.one(1, 3, "always"), "in": self.word("failure_place")},
                on_error={"do": self.word("consumer_reaction"), "whole_batch": self.aside("batch").one(False, True)},
                workers={"count": self.one(1, 4), "queue": self.one(1, 50), "commit": self.word("worker_commit")},
                rate=self.one(1, 100),
                deduplicate=True,
                output={"topic": f"{name}.out", "config": self.some(0.5, **{"transactional.id": name})},
            ),
        }

    def administration(self):
        replicas = self.random.sample(range(1, self.brokers + 1), self.random.randint(1, self.brokers))
        resets = [
            {"reset_offsets": {"group": name, "to": self.one("earliest", "latest", 7)}} for name in self.consumers
        ]
        return self.one(
            {"add_partitions": {"topic": self.topic(), "to": 6}},
            {"delete_topic": self.topic()},
            {"create_topic": self.topic()},
            {"delete_records": self.partition()},
            {"alter_config": {"topic": self.topic(), "config": self.config("topic_config")}},
            {"reassign": {"partition": self.partition(), "to": replicas}},
            {"elect_preferred": "all"},
            {"add_broker": True},
            {"list_offsets": self.topic()},
            *resets,
        )

    def fault(self):
        verb = self.one(*HOST_VERBS, *DISK_VERBS)
        action = self.one(self.word("drop"), {"delay": self.time()}, {"error": self.word("error")})
        api = self.one("Produce", "Fetch", "Metadata", self.word("api"))
        fault = self.one(
            *[{verb: self.target()}] * 4,
            {"partition": [self.target(), self.target()]},
            {"slow": {"host": self.target(), "latency": self.time(), "loss": self.one(0, 0.3)}},
            {"skew_clock": {"host": self.target(), "by": self.one("-8d", "-1s", "2h", "30d")}},
            {"intercept": {"api": api, "times": self.one(1, 5), "do": action}},
        )
        return fault if verb in fault and verb in NEVER_UNDONE else {**fault, **self.some(0.7, for_=self.time())}

    def step(self):
        moment = self.one(
            {"after": self.time()},
            {"after": self.time()},
            {"when": f"next {self.one('append', 'election', 'ack', 'commit', 'processing')}", "within": "20s"},
        )
        return {**moment, **self.one(self.fault(), self.fault(), self.administration()), "optional": True}

    def tier(self, scenario):
        """Gives some of the scenarios that can have it an object store, with a fault."""
        if scenario["kafka"] not in ("4.2", "3.9") or self.one(True, False):
            return scenario
        cluster, interval = scenario["cluster"], self.one("300ms", "2s")
        for config in ("config", "controller_config"):
            if config in cluster:
                cluster[config]["remote.log.storage.system.enable"] = True
        cluster["config"] |= {"remote.log.manager.task.interval.ms": interval, "log.initial.task.delay.ms": 0}
        cluster["config"]["log.retention.check.interval.ms"] = interval
        for topic in scenario["topics"].values():
            topic["config"] |= {"remote.storage.enable": True, "local.retention.ms": self.time()}
        verb = self.one("isolate", "reject", "kill", "power_off", "pause", "fill_disk", "fail_disk")
        scenario["meanwhile"] = [{"at": self.time(), verb: "object-store", "for": self.time(), "optional": True}]
        return scenario

    def dead_ends(self):
        steps = [{"readdress": "brokers"}, {"drop_idle": {"host": "all", "after": self.one("1ms", "2s", "20s")}}]
        return [step for step in steps if self.random.random() < 0.2]

    def scenario(self):
        def topic(partitions):
            replicas = self.random.randint(1, self.brokers)
            return {"partitions": partitions, "replicas": replicas, "config": self.config("topic_config")}

        return {
            "kafka": self.one("4.2", "4.2", "3.9", "3.2", "2.8", "2.0", "0.11", "0.10.2"),
            "cluster": {
                "brokers": self.brokers,
                "controllers": self.one(1, 1, 3, "combined"),
                "config": self.config("broker_config"),
                **self.aside("controllers").controllers(),
                **self.aside("racks").some(0.3, racks=["a", "b"]),
            },
            "topics": {name: topic(partitions) for name, partitions in self.topics.items()},
            "producers": {name: self.producer() for name in self.producers},
            "consumers": {name: self.consumer(name) for name in self.consumers},
            "steps": [self.step() for _ in range(self.one(0, 2, 4, 8))],
            "meanwhile": self.aside("dead ends").dead_ends() + self.aside("upgrades").upgrades(),
            "until": "1m",
            "settle": "1m",
        }


def without(names, entries):
    return {name: value for name, value in entries.items() if name not in names}


def limit_cpu():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


class RandomScenarios(KlammTest):
    def test_each_is_refused_or_judged(self):
        definitions = json.loads(self.klamm("schema").stdout)["definitions"]
        first, last = map(int, os.environ.get("KLAMM_RANDOM_SCENARIOS", "1-30").split("-"))
        judged = 0
        for seed in range(first, last + 1):
            draw = Draw(seed, definitions)
            scenario = draw.aside("tiering").tier(draw.scenario())
            # A setting that is refused by name is taken out, so that the rest of the scenario gets to run.
            while True:
                text = json.dumps(scenario)
                done = subprocess.run(
                    [KLAMM, "run", "-"], input=text, capture_output=True, text=True, preexec_fn=limit_cpu
                )
                with self.subTest(seed=seed):
                    self.assertIn(done.returncode, [0, 1, 2], f"\n{text}\n{done.stderr}")
                    self.assertFalse("passed its limit" in done.stdout, f"it spins:\n{text}")
                refused = re.findall(r"\w+(?:\.\w+)+", done.stderr.splitlines()[-1])[:1] if done.returncode == 2 else []
                scenario = json.loads(text, object_hook=partial(without, refused))
                if json.dumps(scenario) == text:
                    break
            judged += done.returncode in [0, 1]
        self.assertGreater(judged, (last - first) / 3)
