"""One seeded sequence of requests to one cluster. Equal answers lead to equal draws, so both get the same requests."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from interop.compare.transcript import Transcript
from interop.harness.case import wait_for
from interop.harness.cluster import GROUP, Cluster
from interop.harness.wire import Message, versions_of

T = TypeVar("T")
UNKNOWN_ID = "7" * 32


@dataclass
class Topic:
    name: str
    id: str = UNKNOWN_ID
    replicas: list[list[int]] = field(default_factory=list)
    ends: dict[int, int] = field(default_factory=dict)  # as far as answers have told


@dataclass
class Writer:
    id: int
    epoch: int
    transactional_id: str | None
    sequences: dict[tuple[str, int], int] = field(default_factory=dict)


@dataclass
class Member:
    id: str
    generation: int
    owned: list[Message] = field(default_factory=list)


class Session:
    def __init__(self, cluster: Cluster, seed: int, now_ms: int) -> None:
        self.cluster = cluster
        self.random = random.Random(seed)
        self.prefix = f"s{seed}"
        self.now_ms = now_ms
        self.transcript = Transcript()
        self.topics: dict[str, Topic] = {}
        self.writers: dict[str | None, Writer] = {}
        self.members: dict[str, list[Member]] = {}  # by group

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def mostly(self, right: T, *wrong: T) -> T:
        return self.pick(*wrong) if self.chance(0.08) else right

    def version(self, api: str, first: int = 0, last: int = 99) -> int:
        return self.pick(*(version for version in versions_of(api) if first <= version <= last))

    def any_node(self) -> int:
        return self.pick(*self.cluster.ports)

    def topic(self) -> Topic:
        missing = Topic(f"{self.prefix}-missing")
        return self.mostly(self.pick(*self.topics.values()), missing) if self.topics else missing

    def partition(self) -> tuple[Topic, int, int]:
        """A topic, an index and a node: usually one that exists, and its leader."""
        topic = self.topic()
        index = self.mostly(self.random.randrange(len(topic.replicas) or 1), 9)
        leader = topic.replicas[index][0] if index < len(topic.replicas) else 1
        return topic, index, self.mostly(leader, *self.cluster.ports)

    def coordinator(self, key: str, kind: int = GROUP) -> int:
        """Usually the right one."""
        node = self.cluster.coordinator(key, kind)
        return self.mostly(node, node % len(self.cluster.ports) + 1)

    def ask(self, node: int, api: str, version: int, request: Message) -> Message:
        response = self.cluster.call(node, api, version, request, seconds=20)
        self.note(api, version, request, response)
        return response

    def note(self, api: str, version: int, request: Message, response: object) -> None:
        self.transcript.add(f"{api} v{version} {request}", response)

    def await_replication(self, topic: Topic, index: int, end: int) -> None:
        topic.ends[index] = end
        leader = topic.replicas[index][0]
        wait_for(
            "replication", lambda: self.cluster.list_offset(leader, topic.name, index)["Offset"] >= end, every=0.01
        )


Weights = dict[Callable[[Session], None], float]


def named(topic: Topic, key: str = "Name") -> Message:
    """For the requests that name a topic in older versions, and give its id in newer ones."""
    return {key: topic.name, "TopicId": topic.id}


def first(response: Message, *path: str) -> Message:
    for key in path:
        parts: Sequence[Message] = response.get(key) or [{}]
        response = parts[0]
    return response
