"""Draws scenarios that a team might really run: any release, topology, clients and workloads, under random faults."""

import random

RELEASES = "4.2 4.2 4.2 4.1 4.0 3.9 3.9 3.6 3.3 3.2 2.8 2.5 2.3".split()
OLD_RELEASES = "2.8.0 2.1 2.0 1.1 0.11".split()
FAULTS = (
    "isolate reject partition block slow intercept stop kill power_off pause rolling_restart wipe fill_disk fail_disk "
    "slow_disk skew_clock elect_preferred reassign add_partitions list_offsets"
).split()
FOCUSED_FAULTS = [["stop", "partition", "pause"], ["power_off", "wipe", "isolate"], ["intercept", "pause"]]


def since(release, first):
    return tuple(map(int, release.split("."))) >= tuple(map(int, first.split(".")))


class ValidScenario:
    """With `safe`, Kafka promises to keep every acked record: three replicas, two in sync, acks=all, idempotence, no
    unclean election, and one broker impaired at a time. Without, any of these may be given up."""

    def __init__(self, seed, safe):
        self.random = random.Random(seed)
        self.safe = safe
        self.release = self.one(*RELEASES, *([] if safe else OLD_RELEASES))
        self.brokers = self.one(3, 3, 3, 4)
        self.compacted = self.chance(0.25)
        self.every = self.one("20ms", "100ms", "300ms", "500ms")

    def one(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def risks(self, share):
        return not self.safe and self.chance(share)

    def some(self, share, entries):
        return {key: self.one(*values) for key, values in entries.items() if self.chance(share)}

    def cluster(self):
        config = {"offsets.topic.num.partitions": self.one(1, 3), "min.insync.replicas": 1 if self.risks(0.4) else 2}
        config["transaction.state.log.num.partitions"] = self.one(1, 3)
        config |= self.some(
            0.25,
            {
                "replica.lag.time.max.ms": ["2s", "10s"],
                "log.dirs": ["/a,/b"],
                "num.replica.fetchers": [2],
                "group.initial.rebalance.delay.ms": [0, "1s"],
                "leader.imbalance.check.interval.seconds": [5, 20],
            },
        )
        if self.compacted:
            config["log.cleaner.backoff.ms"] = "1s"
        if self.risks(0.5):
            config["unclean.leader.election.enable"] = True
        if since(self.release, "4.1"):
            config |= self.some(0.15, {"eligible.leader.replicas.version": [0], "transaction.version": [1]})
        cluster = {"brokers": self.brokers, "controllers": self.one(1, 1, 3, "combined"), "config": config}
        if since(self.release, "3.3") and not since(self.release, "4.0") and self.chance(0.3):
            cluster["mode"] = "zookeeper"
        elif since(self.release, "3.3"):
            cluster["features"] = self.features(config)
            if cluster["controllers"] != "combined" and self.chance(0.4):
                cluster["controller_config"] = self.controller_config()
        return cluster

    def features(self, config):
        features = {}
        if since(self.release, "4.0"):
            features |= self.some(0.15, {"eligible.leader.replicas.version": [0, 1], "transaction.version": [0, 1, 2]})
        # Before 3.5 a safe cluster has KIP-903 too, and before 3.7 one log directory.
        versions = ["3.7", "3.9", "4.0"] + ([] if "log.dirs" in config else ["3.5", *([] if self.safe else ["3.3"])])
        versions = [version for version in versions if since(self.release, version)]
        if versions and not features.get("eligible.leader.replicas.version"):
            features |= self.some(0.3, {"metadata.version": versions})
        return {name: level for name, level in features.items() if name not in config}

    def controller_config(self):
        config = self.some(
            0.3, {"broker.session.timeout.ms": ["6s", "20s"], "leader.imbalance.check.interval.seconds": [5, 20]}
        )
        if not self.risks(0.5):
            config["min.insync.replicas"] = 2
        if self.risks(0.4):
            config["unclean.leader.election.enable"] = True
        return config

    def topic(self):
        config = self.some(0.2, {"flush.messages": [1], "segment.ms": ["2s"], "compression.type": ["lz4"]})
        if self.compacted:
            config |= {"cleanup.policy": "compact", "segment.ms": "1s", "min.cleanable.dirty.ratio": 0.01}
            config |= self.some(0.3, {"delete.retention.ms": ["2s", "20s"]})
        elif self.chance(0.1):
            config |= {"retention.ms": "10s", "segment.ms": "1s"}
        replicas = self.one(1, 2) if self.risks(0.2) else 3
        if replicas == 1:
            config["min.insync.replicas"] = 1
        return {"partitions": self.one(1, 1, 2, 3), "replicas": replicas, "config": config}

    def client(self):
        older = ["java 2.8"] if since(self.release, "3.0") else []
        return self.one("java", "java", "java", "java", "librdkafka", *older)

    def producer(self, topic):
        client = self.client()
        config = {"acks": "all", "enable.idempotence": True}
        count = self.one(20, 60, 120)
        producer = {"topic": topic, "client": client, "every": self.every, "config": config}
        if self.compacted and self.chance(0.6):
            producer["records"] = [
                {"key": f"k{self.random.randrange(8)}", **({"value": None} if self.chance(0.3) else {})}
                for _ in range(count)
            ]
        else:
            producer |= {"count": count, **self.some(1 if self.compacted else 0.5, {"keys": [3, 20]})}
        if self.risks(0.3):
            config |= {"acks": self.one(0, 1, "all"), "enable.idempotence": False}
            config |= self.some(0.5, {"max.in.flight.requests.per.connection": [1]})
        elif self.chance(0.3):
            producer["transaction"] = {"size": self.one(1, 3, 10), "abort_every": self.one(0, 2, 3)}
            return producer
        if client != "librdkafka" and since(self.release, "2.1"):
            config |= self.some(0.3, {"request.timeout.ms": ["2s", "5s"], "linger.ms": [0, 50], "batch.size": [200]})
            if "request.timeout.ms" in config:
                config |= self.some(0.5, {"delivery.timeout.ms": ["8s", "30m"]})
        elif client == "librdkafka":
            config |= self.some(0.3, {"message.timeout.ms": ["8s"], "batch.num.messages": [1]})
        return producer | self.some(0.15, {"send": ["sync", "outbox"], "on_error": ["resend"]})

    def consumer(self, name, topic, output):
        client = self.client()
        config = {"auto.offset.reset": self.one("earliest", "earliest", "earliest", "latest")}
        config |= self.some(0.6, {"isolation.level": ["read_committed"]})
        config |= self.some(0.4, {"session.timeout.ms": ["6s", "10s"]})
        if client != "librdkafka":
            config |= self.some(0.3, {"max.poll.records": [1, 5]})
        if since(self.release, "2.5"):
            cooperative = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
            strategy = "cooperative-sticky" if client == "librdkafka" else cooperative
            config |= self.some(0.2, {"group.instance.id": [name], "partition.assignment.strategy": [strategy]})
        consumer = {"topics": [topic], "client": client, "instances": self.one(1, 1, 2, 3), "config": config}
        consumer |= self.some(0.4, {"process": ["5ms", "100ms"]}) | self.some(0.15, {"start": ["3s", "10s"]})
        if output:
            config["isolation.level"] = "read_committed"
            writer = {"transactional.id": name, **self.some(0.5, {"transaction.timeout.ms": ["10s"]})}
            return consumer | {"output": {"topic": output, "config": writer}}
        if self.chance(0.1):
            del consumer["topics"]
            consumer |= {"assign": [f"{topic}-0"], "instances": 1}
            config.pop("group.instance.id", None)
        if self.chance(0.15):
            return consumer | {"workers": {"count": 2, "queue": 10, "commit": self.one("queued", "finished")}}
        if self.chance(0.25):
            consumer |= {"fail": {"every": self.one(7, 25)}, "on_error": {"do": "retry", "backoff": "50ms"}}
            if self.chance(0.5):
                consumer["on_error"] |= {"whole_batch": True, **self.one({}, {"attempts": 2, "then": "skip"})}
                return consumer | self.some(0.7, {"commit": ["after-batch", "before", "external"]})
        return consumer | self.some(
            0.7, {"commit": ["after-batch", "after-batch", "after-record", "before", "external"]}
        )

    def faults(self):
        kinds = self.one(FAULTS, self.random.sample(FAULTS, 5), *FOCUSED_FAULTS)
        return {
            "kinds": sorted({*kinds, "kill", *(["corrupt"] if self.risks(0.15) else [])}),
            "targets": self.one("all", "all", "brokers", ["brokers", "clients"]),
            "max": self.one(5, 8, 12),
            "max_down": 1 if self.safe else self.one(2, 3, 3),
        }

    def administration(self, topic, groups):
        """What an operator does meanwhile. A step may fail in the middle of a fault, so each is optional."""
        shape = {"topic": "orders", **topic}
        moves = [
            [{"delete_topic": "orders"}, {"after": self.one("0s", "3s"), "create_topic": shape}],
            [{"delete_records": "orders"}],
            [{"alter_config": {"topic": "orders", "config": {"segment.ms": "1s", "retention.ms": "5s"}}}],
            [{"add_broker": True}, {"after": "2s", "reassign": {"topic": "orders", "to": [self.brokers + 1, 1, 2]}}],
        ]
        for group in groups:
            reset = {"group": group, "to": self.one("earliest", "latest")}
            moves += [[{"stop": group}, {"after": "1s", "reset_offsets": reset}, {"after": "1s", "start": group}]]
        first, *rest = self.one(*moves)
        return [step | {"optional": True} for step in [first | {"at": self.one("2s", "8s")}, *rest]]

    def one_cluster(self):
        topics = {"orders": self.topic()}
        producers = {f"p{index}": self.producer("orders") for index in range(self.one(1, 1, 2))}
        consumers = {f"c{index}": self.consumer(f"c{index}", "orders", None) for index in range(self.one(0, 1, 1, 1))}
        if self.chance(0.3):
            topics["invoices"] = {"partitions": self.one(1, 2), "replicas": 3}
            consumers["pipe"] = self.consumer("pipe", "orders", "invoices")
            if self.chance(0.5):
                consumers["reader"] = self.consumer("reader", "invoices", None)
        steps = self.administration(topics["orders"], consumers) if self.chance(0.25) else []
        cluster = self.cluster()
        cluster["config"]["auto.create.topics.enable"] = False
        return {"cluster": cluster, "topics": topics, "producers": producers, "consumers": consumers, "steps": steps}

    def two_clusters(self):
        topic = self.topic()
        mirror = {"from": "a", "to": "b", "topics": ["orders"], "transactional": self.chance(0.5)}
        return {
            "clusters": {"a": self.cluster(), "b": self.cluster()},
            "topics": {"a/orders": topic, "b/orders": topic},
            "producers": {"p0": self.producer("a/orders")},
            "mirrors": {"copier": mirror | {"config": {"isolation.level": "read_committed"}}},
            "consumers": {"c0": self.consumer("c0", "b/orders", None)},
        }

    def scenario(self):
        scenario = {"kafka": self.release, **(self.two_clusters() if self.chance(0.1) else self.one_cluster())}
        allowed = ["dropped", "skipped", "unprocessed", "stuck", "exits"] + ([] if self.safe else ["lost"])
        scenario |= {"faults": self.faults(), "settle": "6m"}
        # A producer may retry for ever: an old one, or one whose topic is gone or damaged.
        deletes = any("delete_topic" in step for step in scenario.get("steps", []))
        if not since(self.release, "2.1") or deletes or "corrupt" in scenario["faults"]["kinds"]:
            scenario["until"] = "90s"
        return scenario | {"expect": dict.fromkeys(allowed, "any")}
