"""Draws small scenarios in which a team has made some of the usual mistakes, and a few things go wrong."""

import random

RELEASES = "4.2 4.2 4.2 4.0 3.9 3.9 3.2 2.8 2.8 2.3 1.1".split()


class RiskyScenario:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.release = self.one(*RELEASES)
        self.brokers = self.one(1, 2, 3, 3, 3, 3)
        self.partitions = self.one(1, 1, 2, 3)
        self.producers = [f"p{index}" for index in range(self.one(1, 1, 1, 2))]
        self.consumers = [f"c{index}" for index in range(self.one(0, 1, 1, 1))]
        self.has_pipeline = False

    def one(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def some(self, share, entries):
        return {key: self.one(*values) for key, values in entries.items() if self.chance(share)}

    def since(self, release):
        return float(self.release) >= release

    def topic(self):
        replicas = self.one(self.brokers, self.brokers, self.random.randint(1, self.brokers))
        config = self.some(0.35, {"min.insync.replicas": [min(2, replicas)], "unclean.leader.election.enable": [True]})
        config |= self.some(0.05, {"max.message.bytes": [3000], "cleanup.policy": ["compact"]})
        if self.chance(0.08):
            config |= {"retention.ms": "5s", "segment.ms": "1s"}
        return {"partitions": self.partitions, "replicas": replicas, "config": config}

    def producer_config(self, client):
        config = {}
        if self.chance(0.35):
            config |= {
                "acks": self.one(0, 1, 1, "all"),
                "enable.idempotence": False,
                **self.some(0.4, {"retries": [0, 2]}),
            }
        if client == "librdkafka":
            config |= self.some(0.3, {"message.timeout.ms": ["5s"]})
            return config | self.some(0.08, {"queue.buffering.max.messages": [10], "message.max.bytes": [2000]})
        if self.since(2.1) and self.chance(0.3):
            config |= {"request.timeout.ms": "2s", "delivery.timeout.ms": self.one("5s", "15s")}
        if self.chance(0.1):
            config |= {"buffer.memory": 32768, "max.block.ms": "100ms"}
        return config | self.some(0.08, {"max.request.size": [2000], "max.block.ms": ["1s"]})

    def producer(self):
        client = self.one("java", "java", "librdkafka")
        producer = {
            "topic": "orders",
            "client": client,
            "count": self.one(40, 100),
            "every": self.one("100ms", "300ms"),
        }
        producer |= self.some(0.7, {"keys": [3, 20]}) | self.some(0.15, {"size": [4000]})
        if self.chance(0.15):
            return producer | {"transaction": {"size": self.one(3, 10), "abort_every": self.one(0, 3)}}
        habits = [{"send": "fire-and-forget"}, {"send": "outbox"}, {"send": "sync", "wait": "2s"}, {"close": "exit"}]
        habits += [{"on_error": "resend", "send": "sync", "wait": "2s"}, {"on_error": "stop"}, *[{}] * 8]
        config = self.producer_config(client)
        habit = self.one(*habits)
        # To send again what can never be taken would go on without end.
        if "size" in producer or "keys" not in producer:
            habit = {key: value for key, value in habit.items() if value not in ("resend", "outbox")}
        return producer | {"config": config} | habit

    def consumer(self):
        client = self.one("java", "java", "librdkafka")
        config = {"auto.offset.reset": self.one(*["earliest"] * 6, "latest", "latest", "none")}
        config |= self.some(0.4, {"session.timeout.ms": ["6s", "10s", "10s"]})
        if self.chance(0.15):
            config |= {"session.timeout.ms": "6s", "max.poll.interval.ms": "8s"}
        consumer = {"topics": ["orders"], "client": client, "instances": self.one(1, 1, 2), "config": config}
        consumer |= self.some(0.4, {"process": ["20ms", "400ms"], "commit": ["after-batch", "after-record", "before"]})
        consumer |= self.some(0.2, {"start": ["8s", "40s"]})
        if self.chance(0.15):
            consumer["fail"] = {"every": 17, "times": self.one(1, 2, "always")}
            consumer["on_error"] = self.one("skip", "stop", "dead-letter")
        if self.chance(0.12):
            return consumer | {"workers": {"count": 3, "commit": self.one("queued", "finished")}}
        if self.chance(0.2):
            self.has_pipeline = True
            consumer["output"] = self.one("invoices", {"topic": "invoices", "config": {"acks": "all"}})
        return consumer

    def step(self):
        broker = f"broker-{self.random.randint(1, self.brokers)}"
        role = f"leader of orders-{self.random.randrange(self.partitions)}"
        client = self.one(*self.producers, *self.consumers, *[f"{name}-1" for name in self.consumers])
        action = self.one("drop-response", "drop-request", {"error": "NOT_ENOUGH_REPLICAS"}, {"delay": "4s"})
        lasting = [
            {self.one("stop", "kill", "power_off", "isolate", "pause", "wipe"): self.one(broker, role)},
            {self.one("stop", "kill", "power_off", "isolate", "reject"): self.one(broker, role)},
            {self.one("kill", "kill", "stop", "pause", "isolate"): client},
            {self.one("kill", "pause", "reject"): client},
            {"partition": [role, self.one("brokers", "controller")]},
            {"power_off": self.one("brokers", broker)},
        ]
        step = self.one(*lasting, *lasting, None, None, "grow")
        if step is None:
            step = {"intercept": {"api": self.one("Produce", "Produce", "OffsetCommit"), "times": 2, "do": action}}
        elif step == "grow":
            step = {"add_partitions": {"topic": "orders", "to": self.partitions + 2}}
        else:
            step |= {"for": self.one("2s", "12s", "40s")}
        return {"after": self.one("1s", "3s", "6s"), **step, "optional": True}

    def scenario(self):
        cluster = {"offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1}
        cluster["log.retention.check.interval.ms"] = "5s"
        scenario = {
            "kafka": self.release,
            "cluster": {"brokers": self.brokers, "config": cluster},
            "topics": {"orders": self.topic()},
            "producers": {name: self.producer() for name in self.producers},
            "consumers": {name: self.consumer() for name in self.consumers},
            "steps": [self.step() for _ in range(self.one(0, 1, 2, 2, 3))],
            "settle": "3m",
            "expect": self.some(0.3, {"unavailable": ["< 1s"]}),
        }
        if self.has_pipeline:
            scenario["topics"]["invoices"] = {"replicas": self.brokers}
        return scenario
