"""The same life of a tiered topic on Kafka and on Klamm. What a client sees of it must be the same.

Kafka's store is LocalTieredStorage, from the test jar of kafka-storage, which keeps segments in a folder.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from interop.compare.requests import first_difference
from interop.compare.transcript import Transcript
from interop.harness import batches
from interop.harness.case import Case, case_named, wait_for
from interop.harness.cluster import Cluster
from interop.harness.components import lone_jar
from interop.harness.real import RealKafka
from interop.harness.served import Served
from interop.harness.wire import Message

CONFIG = {
    "remote.log.storage.system.enable": True,
    "remote.log.manager.task.interval.ms": 300,
    "log.retention.check.interval.ms": 300,
    "log.initial.task.delay.ms": 0,
}
TEST_JAR = "org.apache.kafka:kafka-storage:4.2.1:jar:test"
TOPIC = "tiered"
TIERED = {"remote.storage.enable": "true"}
# A segment for each batch, as they are 10 s apart. Only a change of local.retention.ms makes any of them due.
SETTINGS = TIERED | {"segment.ms": "1000", "retention.ms": "-1"}
LATEST, EARLIEST, EARLIEST_LOCAL, LATEST_TIERED, PENDING = -1, -2, -4, -5, -6
HOUR = 3_600_000
REFUSED_OR_NOT = [
    {"cleanup.policy": "compact"},
    {"cleanup.policy": "compact,delete"},
    {"retention.ms": "1000", "local.retention.ms": "2000"},
    {"retention.ms": "1000", "local.retention.ms": "1000"},
    {"retention.ms": "1000", "local.retention.ms": "-1"},
    {"retention.ms": "-1", "local.retention.ms": "-1"},
    {"local.retention.ms": "-3"},
    {"retention.bytes": "1000", "local.retention.bytes": "2000"},
    {"retention.bytes": "1000", "local.retention.bytes": "-1"},
    {"local.retention.bytes": "2000"},
    {"remote.log.copy.disable": "true"},
    {"remote.log.copy.disable": "true", "local.retention.ms": "5"},
    {"remote.storage.enable": "false", "retention.ms": "1000", "local.retention.ms": "2000"},
]

Outage = Callable[[], AbstractContextManager[None]]


class Life:
    def __init__(self, cluster: Cluster, now_ms: int) -> None:
        self.cluster = cluster
        self.first_ms = now_ms - HOUR
        self.written = 0
        self.transcript = Transcript()

    def create(self, config: Mapping[str, str]) -> None:
        configs = [{"Name": name, "Value": value} for name, value in (TIERED | dict(config)).items()]
        topic = {"Name": "tried", "NumPartitions": 1, "ReplicationFactor": 1, "Configs": configs}
        answer = self.cluster.call(1, "CreateTopics", 2, {"Topics": [topic], "timeoutMs": 30000, "validateOnly": True})
        self.transcript.add(f"creating {config}", answer)

    def alter(self, config: Mapping[str, str]) -> None:
        configs = [{"Name": name, "Value": value} for name, value in config.items()]
        request = {"Resources": [{"ResourceType": 2, "ResourceName": TOPIC, "Configs": configs}]}
        self.transcript.add(f"setting {config}", self.cluster.call(1, "IncrementalAlterConfigs", 0, request))

    def write(self, count: int) -> None:
        for number in range(self.written, self.written + count):
            batch = batches.build([batches.Record(None, b"v")] * 2, self.first_ms + 10_000 * number, None, 0)
            data = [{"Name": TOPIC, "PartitionData": [{"Index": 0, "Records": batch}]}]
            request = {"TransactionalId": None, "Acks": -1, "TimeoutMs": 30000, "TopicData": data}
            self.transcript.add("writing", self.cluster.call(1, "Produce", 3, request))
        self.written += count

    def offset(self, timestamp: int) -> Message:
        topics = [{"Name": TOPIC, "Partitions": [{"PartitionIndex": 0, "Timestamp": timestamp}]}]
        answer = self.cluster.call(1, "ListOffsets", 11, {"ReplicaId": -1, "Topics": topics, "TimeoutMs": 10000})
        return dict(answer["Topics"][0]["Partitions"][0])

    def reach(self, timestamp: int, offset: int) -> None:
        wait_for(f"offset {offset} for {timestamp}", lambda: self.offset(timestamp)["Offset"] == offset, 60)

    def fetch(self, offset: int, replica: int = -1) -> Message:
        topics = [{"Topic": TOPIC, "Partitions": [{"Partition": 0, "FetchOffset": offset, "PartitionMaxBytes": 9999}]}]
        answer = self.cluster.call(1, "Fetch", 12, {"ReplicaId": replica, "Topics": topics})
        return dict(answer["Responses"][0]["Partitions"][0])

    def look(self, stage: str) -> None:
        times = [self.first_ms + delta for delta in (-1, 15_000, 35_000, HOUR)]
        for timestamp in [EARLIEST, EARLIEST_LOCAL, LATEST_TIERED, PENDING, LATEST, *times]:
            self.transcript.add(f"{stage}: the offset for {timestamp}", self.offset(timestamp))
        for offset in range(2 * self.written + 2):
            self.transcript.add(f"{stage}: fetching {offset}", self.fetch(offset))

    def play(self, outage: Outage) -> Transcript:
        for config in REFUSED_OR_NOT:
            self.create(config)
        self.cluster.create_topic(TOPIC, [[1, 2]], SETTINGS)
        self.look("empty")
        self.write(4)
        self.reach(LATEST_TIERED, 5)
        self.look("copied")

        self.alter({"local.retention.ms": "1000"})
        self.reach(EARLIEST_LOCAL, 8)
        self.look("only in the store")
        self.transcript.add("a follower's fetch", self.fetch(2, replica=2))

        with outage():
            self.write(3)
            time.sleep(3)
            for timestamp in (EARLIEST, EARLIEST_LOCAL, LATEST_TIERED):
                self.transcript.add(f"with the store away: the offset for {timestamp}", self.offset(timestamp))
            for offset in (2, 8):
                self.transcript.add(f"with the store away: fetching {offset}", self.fetch(offset))
        self.reach(EARLIEST_LOCAL, 14)
        self.look("with the store back")

        cut = [{"Name": TOPIC, "Partitions": [{"PartitionIndex": 0, "Offset": 3}]}]
        self.transcript.add("cutting", self.cluster.call(1, "DeleteRecords", 1, {"Topics": cut, "TimeoutMs": 30000}))
        self.look("cut")
        time.sleep(2)  # Until it has gone, the segment below the log start counts for the size.
        self.alter({"retention.bytes": "300"})
        self.reach(EARLIEST, 6)
        self.look("past retention.bytes")

        self.alter({"remote.storage.enable": "false"})
        self.alter({"cleanup.policy": "compact"})
        self.alter({"remote.log.copy.disable": "true"})
        self.alter({"remote.storage.enable": "false", "remote.log.delete.on.disable": "true"})
        self.reach(EARLIEST, 14)
        self.look("turned off")
        return self.transcript


@contextmanager
def without_folder(folder: Path) -> Iterator[None]:
    aside = folder.rename(folder.with_name("aside"))
    folder.touch()
    yield
    folder.unlink()
    aside.rename(folder)


@contextmanager
def without_host(klamm: Served) -> Iterator[None]:
    klamm.step({"reject": "object-store"})
    yield
    klamm.step({"heal": "object-store"})


@case_named("kafka/tiering", alone=True)
def tiered_topic(case: Case) -> str:
    store = case.folder / "store"
    store.mkdir()
    plug_ins = {
        "remote.log.storage.manager.class.name": "org.apache.kafka.server.log.remote.storage.LocalTieredStorage",
        "remote.log.storage.manager.class.path": f"{lone_jar(TEST_JAR)}/*",
        "remote.log.metadata.manager.listener.name": "PLAINTEXT",
        "rsm.config.dir": store,
        "rlmm.config.remote.log.metadata.topic.num.partitions": 1,
    }
    kafka = RealKafka(case, CONFIG | plug_ins)
    klamm = Served(case, {"cluster": {"controllers": "combined", "config": CONFIG}})
    now_ms = int(time.time() * 1000)
    outages: list[Outage] = [partial(without_folder, store), partial(without_host, klamm)]
    with ThreadPoolExecutor() as pool:
        real, model = pool.map(Life.play, [Life(kafka, now_ms), Life(klamm, now_ms)], outages)
    (case.folder / "answers.txt").write_text("".join(f"{entry}\n" for entry in real.entries))
    assert not (difference := first_difference(real, model)), difference
    return f"{len(real.entries)} answers agree"
