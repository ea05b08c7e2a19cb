"""A cluster on loopback, Klamm's or Kafka's, and what can be asked of it over the wire."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing

from interop.harness import batches
from interop.harness.case import expect_equal, wait_for
from interop.harness.wire import Connection, Message

GROUP, TRANSACTION = 0, 1


class Cluster:
    def __init__(self, ports: Sequence[int]) -> None:
        self.ports = dict(enumerate(ports, 1))
        self.bootstrap = ",".join(f"127.0.0.1:{port}" for port in ports)
        self.down: set[int] = set()

    def is_whole(self) -> bool:
        return all(map(self._looks_whole, self.ports))

    def _looks_whole(self, node: int) -> bool:
        view = self.call(node, "Metadata", 4, {"Topics": None}, 5)
        partitions = [partition for topic in view["Topics"] for partition in topic["Partitions"]]
        whole = all(one["LeaderId"] > 0 and len(one["IsrNodes"]) == len(one["ReplicaNodes"]) for one in partitions)
        return whole and len(view["Brokers"]) == len(self.ports)

    def up(self) -> list[int]:
        return [node for node in self.ports if node not in self.down]

    def connect(self, node: int, seconds: float) -> Connection:
        return Connection(self.ports[node], seconds)

    def call(self, node: int, api: str, version: int, request: Message, seconds: float = 60) -> Message:
        with closing(self.connect(node, seconds)) as connection:
            connection.send(api, version, request)
            return connection.receive()

    def topic(self, name: str, node: int | None = None, version: int = 4) -> Message:
        request = {"Topics": [{"Name": name}], "AllowAutoTopicCreation": False}
        return dict(self.call(node or self.up()[-1], "Metadata", version, request, 5)["Topics"][0])

    def partition(self, topic: str, index: int = 0) -> Message:
        return next((one for one in self.topic(topic)["Partitions"] if one["PartitionIndex"] == index), {})

    def leader(self, topic: str, index: int = 0) -> int:
        """Waits for one that is up and knows that it leads."""

        def probe() -> int | None:
            node: int = self.partition(topic, index).get("LeaderId", -1)
            return node if node in self.up() and self.list_offset(node, topic, index)["ErrorCode"] == 0 else None

        return wait_for(f"a leader of {topic}-{index}", probe, every=0.1)

    def coordinator(self, key: str, kind: int = GROUP) -> int:
        def probe() -> int | None:
            node: int = self.call(self.up()[-1], "FindCoordinator", 1, {"Key": key, "KeyType": kind}, 5)["NodeId"]
            return node if node in self.up() else None

        return wait_for(f"the coordinator of {key}", probe)

    def create_topic(self, name: str, assignment: list[list[int]], config: Mapping[str, str] = {}) -> None:
        topic = {
            "Name": name,
            "NumPartitions": -1,
            "ReplicationFactor": -1,
            "Assignments": [{"PartitionIndex": index, "BrokerIds": ids} for index, ids in enumerate(assignment)],
            "Configs": [{"Name": key, "Value": value} for key, value in config.items()],
        }
        created = self.call(self.up()[-1], "CreateTopics", 2, {"Topics": [topic], "timeoutMs": 30000})
        expect_equal(f"creating {name}", created["Topics"][0]["ErrorCode"], 0)
        self.await_topic(name, len(assignment))

    def await_topic(self, name: str, size: int) -> None:
        """Until every broker has it with that many partitions, or with 0, no longer has it."""
        for node in self.up():
            wait_for(f"news of {name}", lambda: len(self.topic(name, node)["Partitions"]) == size, every=0.02)  # noqa: B023
        for index in range(size):
            self.leader(name, index)

    def list_offset(self, node: int, topic: str, index: int = 0) -> Message:
        asked = [{"Name": topic, "Partitions": [{"PartitionIndex": index, "Timestamp": -1}]}]
        return dict(
            self.call(node, "ListOffsets", 1, {"ReplicaId": -1, "Topics": asked}, 5)["Topics"][0]["Partitions"][0]
        )

    def end_offset(self, topic: str, index: int = 0) -> int:
        return int(self.list_offset(self.leader(topic, index), topic, index)["Offset"])

    def produce(self, topic: str, values: Sequence[str], index: int = 0) -> None:
        batch = batches.build(
            [batches.Record(None, value.encode()) for value in values], int(time.time() * 1000), None, 0
        )
        data = [{"Name": topic, "PartitionData": [{"Index": index, "Records": batch}]}]
        request = {"TransactionalId": None, "Acks": -1, "TimeoutMs": 30000, "TopicData": data}
        answer = self.call(self.leader(topic, index), "Produce", 3, request)
        expect_equal(f"writing to {topic}", answer["Responses"][0]["PartitionResponses"][0]["ErrorCode"], 0)

    def log(self, topic: str, index: int = 0) -> list[batches.Batch]:
        """Up to the high watermark."""
        node, offset, found = self.leader(topic, index), 0, list[batches.Batch]()
        while True:
            asked = {"Partition": index, "FetchOffset": offset, "PartitionMaxBytes": 1 << 24}
            request = {"ReplicaId": -1, "Topics": [{"Topic": topic, "Partitions": [asked]}]}
            answer = self.call(node, "Fetch", 4, request)["Responses"][0]["Partitions"][0]
            expect_equal(f"reading {topic}", answer["ErrorCode"], 0)
            if not answer["Records"]:
                return found
            found += batches.parse(answer["Records"])
            offset = found[-1].offset + found[-1].size

    def values(self, topic: str, index: int = 0) -> list[str]:
        """Leaves out transactions that are open or aborted."""
        kept: list[str] = []
        outcomes: dict[int, str] = {}
        for batch in reversed(self.log(topic, index)):
            if batch.marker:
                outcomes[batch.producer.id] = batch.marker
            elif not batch.attributes & batches.TRANSACTIONAL or outcomes.get(batch.producer.id) == "commit":
                kept += [(record.value or b"").decode() for record in reversed(batch.records)]
        return kept[::-1]

    def committed(self, group: str, topic: str, count: int = 1) -> list[int]:
        request = {"GroupId": group, "Topics": [{"Name": topic, "PartitionIndexes": list(range(count))}]}
        topics = self.call(self.coordinator(group), "OffsetFetch", 2, request)["Topics"]
        found = {one["PartitionIndex"]: one["CommittedOffset"] for entry in topics for one in entry["Partitions"]}
        return [found.get(index, -1) for index in range(count)]
