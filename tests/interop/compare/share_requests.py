"""Random requests of share groups, in sequences of their own: these need connections that last.

Each topic has one partition, so that the assignor has no tie to break.
"""

import base64
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from interop.compare import requests
from interop.compare.session import UNKNOWN_ID, Session, Topic, Writer, first
from interop.compare.topic_requests import adopt
from interop.compare.transcript import Transcript
from interop.harness import batches
from interop.harness.case import Case, case_named, wait_for
from interop.harness.cluster import TRANSACTION, Cluster
from interop.harness.wire import Connection, Message

SHARE, GROUP_RESOURCE = 2, 32
GAP, ACCEPT, RELEASE, REJECT, RENEW = range(5)
CONFIG = requests.CONFIG | {
    "share.coordinator.state.topic.num.partitions": 3,
    "share.coordinator.snapshot.update.records.per.snapshot": 7,
    "group.share.partition.max.record.locks": 100,
    "group.share.max.size": 2,
    "group.share.session.timeout.ms": 900000,
    "group.share.max.session.timeout.ms": 900000,
    "group.share.record.lock.duration.ms": 900000,
    "group.share.max.record.lock.duration.ms": 900000,
}


@dataclass
class Sharer:
    id: str
    member_epoch: int = 0
    topics: list[str] = field(default_factory=list)
    connection: Connection | None = None
    session_epoch: int = 0
    held: list[tuple[int, int]] = field(default_factory=list)


class ShareSession(Session):
    def __init__(self, cluster: Cluster, seed: int, now_ms: int) -> None:
        super().__init__(cluster, seed, now_ms)
        self.group = f"{self.prefix}-share"
        self.sharers = [Sharer(name) for name in "abc"]
        self.leader = self.any_node()
        self.batch_ends = [0]

    @property
    def queue(self) -> Topic:
        return self.topics[f"{self.prefix}-queue"]

    @property
    def other(self) -> Topic:
        return self.topics[f"{self.prefix}-other"]

    def any_group(self) -> str:
        return self.mostly(self.group, f"{self.prefix}-nobody", f"{self.prefix}-plain", "")

    def share_coordinator(self, group: str, topic_id: str, index: int = 0) -> int:
        key = f"{group or 'none'}:{base64.urlsafe_b64encode(bytes.fromhex(topic_id)).decode().rstrip('=')}:{index}"
        found = self.cluster.call(1, "FindCoordinator", 6, {"KeyType": SHARE, "CoordinatorKeys": [key]})
        return int(found["Coordinators"][0]["NodeId"])

    def call_leader(self, who: Sharer, api: str, version: int, request: Message) -> Message:
        who.connection = who.connection or Connection(self.cluster.ports[self.leader])
        who.connection.send(api, version, request)
        response = who.connection.receive()
        self.note(api, version, request, response)
        if response["ErrorCode"] == 0:
            who.session_epoch = request["ShareSessionEpoch"] + 1
        if request["ShareSessionEpoch"] == -1:
            who.held = []
            let_settle()
        return response


def let_settle() -> None:
    """For what no answer waits for and no request shows: a release at a session's end, or a new setting."""
    time.sleep(0.5)


def await_states(s: ShareSession, names: list[str]) -> None:
    def probe() -> bool:
        request = {"Groups": [{"GroupId": s.group, "Topics": None}]}
        group = first(s.cluster.call(s.cluster.coordinator(s.group), "DescribeShareGroupOffsets", 0, request), "Groups")
        return set(names) & set(s.topics) <= {topic["TopicName"] for topic in group["Topics"]}

    wait_for("the partitions' states", probe, seconds=20, every=0.02)


def heartbeat(s: ShareSession, who: Sharer, epoch: int, topics: list[str] | None, group: str, node: int) -> None:
    request = {"GroupId": group, "MemberId": who.id, "MemberEpoch": epoch, "SubscribedTopicNames": topics}
    response = s.ask(node, "ShareGroupHeartbeat", 1, request | {"RackId": s.mostly(None, "r", " ")})
    if response["ErrorCode"] == 0:
        who.member_epoch = max(response["MemberEpoch"], 0)
        who.topics = [] if epoch < 0 else who.topics if topics is None else topics
        await_states(s, [name for sharer in s.sharers for name in sharer.topics])


def any_heartbeat(s: ShareSession) -> None:
    who = s.mostly(s.pick(*s.sharers), Sharer(""), Sharer("x" * 37))
    epoch = s.mostly(who.member_epoch, 0, -1, -2, who.member_epoch + 1, max(who.member_epoch - 1, 0))
    wanted = s.pick([s.queue.name], [s.queue.name, "missing"], ["missing"], [s.other.name, s.queue.name, who.id or "x"])
    topics = s.mostly(wanted if epoch == 0 or s.chance(0.2) else None, None, [])
    group = s.group if epoch == 0 and s.chance(0.9) else s.mostly(s.group, f"{s.prefix}-plain", "")
    heartbeat(s, who, epoch, topics, group, s.coordinator(group))


def everyone_leaves(s: ShareSession) -> None:
    for who in s.sharers:
        if who.member_epoch:
            heartbeat(s, who, -1, None, s.group, s.cluster.coordinator(s.group))


def describe(s: ShareSession) -> None:
    group = s.any_group()
    request = {"GroupIds": [group], "IncludeAuthorizedOperations": s.chance(0.3)}
    s.ask(s.coordinator(group), "ShareGroupDescribe", 1, request)
    request = {"TypesFilter": s.pick([], ["Share"], ["consumer"]), "StatesFilter": s.pick([], ["stable"])}
    response = s.cluster.call(s.cluster.coordinator(s.group), "ListGroups", 5, request)
    s.note("ListGroups", 5, request, [listed for listed in response["Groups"] if listed["GroupId"] == s.group])


def mistake_the_kind(s: ShareSession) -> None:
    """Only while it has members, since some of these would make a group that is not there."""
    if not any(who.member_epoch for who in s.sharers):
        return
    offsets = [{"Name": s.queue.name, "Partitions": [{"PartitionIndex": 0}]}]
    join: Message = {
        "SessionTimeoutMs": 30000,
        "ProtocolType": "consumer",
        "Protocols": [{"Name": "range", "Metadata": b""}],
    }
    beat: Message = {"MemberId": "m", "RebalanceTimeoutMs": 1, "SubscribedTopicNames": ["t"], "TopicPartitions": []}
    request: Message
    api, version, request = s.pick(
        ("JoinGroup", 5, join),
        ("ConsumerGroupHeartbeat", 1, beat),
        ("Heartbeat", 3, {"MemberId": "a"}),
        ("LeaveGroup", 3, {"Members": [{"MemberId": "a"}]}),
        ("OffsetCommit", s.pick(7, 9), {"Topics": offsets}),
        ("OffsetDelete", 0, {"Topics": offsets}),
        ("OffsetFetch", 5, {"Topics": [{"Name": s.queue.name, "PartitionIndexes": [0]}]}),
    )
    s.ask(s.cluster.coordinator(s.group), api, version, {"GroupId": s.group, **request})


def produce(s: ShareSession) -> None:
    records = [batches.Record(None, b"v")] * s.pick(1, 2, 5, 16, 40)
    id = f"{s.prefix}-share" if s.chance(0.25) else None
    producer = None
    if id:
        node = s.cluster.coordinator(id, TRANSACTION)
        if id not in s.writers:
            started = s.ask(node, "InitProducerId", 5, {"TransactionalId": id, "TransactionTimeoutMs": 900000})
            s.writers[id] = Writer(started["ProducerId"], started["ProducerEpoch"], id)
        producer = batches.Producer(s.writers[id].id, s.writers[id].epoch, 0)
    batch = batches.build(records, s.now_ms, producer, batches.TRANSACTIONAL if id else 0)
    data = [{"Name": s.queue.name, "PartitionData": [{"Index": 0, "Records": batch}]}]
    request = {"TransactionalId": id, "Acks": -1, "TimeoutMs": 30000, "TopicData": data}
    answer = first(s.cluster.call(s.leader, "Produce", 12, request), "Responses", "PartitionResponses")
    end = answer["BaseOffset"] + len(records)
    if id and producer:
        request = {"TransactionalId": id, "ProducerId": producer.id, "ProducerEpoch": producer.epoch}
        s.writers[id].epoch = s.ask(node, "EndTxn", 5, request | {"Committed": s.chance(0.4)})["ProducerEpoch"]
        end += 1
    s.batch_ends.append(end)
    s.await_replication(s.queue, 0, end)


def delete_records(s: ShareSession) -> None:
    """Whole batches only, since Kafka can hand out the deleted front of one."""
    partitions = [{"PartitionIndex": 0, "Offset": s.pick(*s.batch_ends)}]
    request = {"Topics": [{"Name": s.queue.name, "Partitions": partitions}], "TimeoutMs": 30000}
    s.ask(s.leader, "DeleteRecords", 2, request)


def acknowledgements(s: ShareSession, who: Sharer, renews: bool) -> list[Message]:
    """Mostly of the front of what it holds. Releases are frequent, so that records use up their deliveries."""
    kinds = [ACCEPT, ACCEPT, RELEASE, RELEASE, RELEASE, RELEASE, REJECT, GAP] + [RENEW] * 6 * renews
    chosen = []
    who.held.sort()
    for _ in range(s.pick(1, 2, 9)):
        if not who.held:
            break
        begin, end = who.held.pop(0)
        last = s.pick(end, end, s.random.randint(begin, end))
        types = [s.pick(*kinds) for _ in range(s.pick(1, 1, 1, last - begin + 1))]
        chosen.append({"FirstOffset": begin, "LastOffset": last, "AcknowledgeTypes": types})
        who.held[:0] = [(last + 1, end)] * (last < end)
    begin = s.random.randrange(s.queue.ends[0] + 3)
    types = s.pick([ACCEPT], [ACCEPT], [RELEASE], [], [RENEW], [7], [ACCEPT, ACCEPT])
    wrong = {"FirstOffset": begin, "LastOffset": begin + s.pick(0, 0, 0, -1), "AcknowledgeTypes": types}
    return s.mostly(chosen, [wrong], [*chosen, wrong])


def session_request(s: ShareSession, who: Sharer, acknowledged: list[Message]) -> Message:
    epoch = s.mostly(who.session_epoch, 0, -1, who.session_epoch + 2)
    partitions = [{"PartitionIndex": 0, "AcknowledgementBatches": acknowledged}]
    topics = [{"TopicId": s.queue.id, "Partitions": partitions}]
    return {"GroupId": s.group, "MemberId": s.mostly(who.id, who.id, ""), "ShareSessionEpoch": epoch, "Topics": topics}


def share_fetch(s: ShareSession) -> None:
    who, version = s.pick(*s.sharers), s.version("ShareFetch")
    renews = version >= 2 and s.chance(0.1)
    acknowledged = acknowledgements(s, who, renews) if renews or s.chance(0.15) else []
    request = session_request(s, who, acknowledged) | {"IsRenewAck": renews, "MaxBytes": 0, "BatchSize": s.pick(3, 500)}
    # Records that are fetched beside acknowledgements depend on which of the two is first.
    if not acknowledged and (not renews or s.chance(0.2)):
        request |= {"MaxWaitMs": 1500, "MaxRecords": s.pick(1, 4, 20, 500), "MaxBytes": s.pick(1, 300, 10**6, 10**6)}
        request["ShareAcquireMode"] = s.pick(0, 1)
    if s.chance(0.05):
        topic_id, index = s.pick((UNKNOWN_ID, 0), (s.other.id, 9))
        request["Topics"].append({"TopicId": topic_id, "Partitions": [{"PartitionIndex": index}]})
    elif s.chance(0.3):
        forgotten = [(UNKNOWN_ID, 0), (s.other.id, 9)] + [(s.queue.id, 0)] * s.chance(0.1)
        request["ForgottenTopicsData"] = [{"TopicId": id, "Partitions": [index]} for id, index in forgotten]
    for topic in s.call_leader(who, "ShareFetch", version, request)["Responses"]:
        who.held += [(one["FirstOffset"], one["LastOffset"]) for one in first(topic, "Partitions")["AcquiredRecords"]]


def share_acknowledge(s: ShareSession) -> None:
    who, version = s.pick(*[one for one in s.sharers if one.held] or s.sharers), s.version("ShareAcknowledge")
    renews = version >= 2 and s.chance(0.15)
    request = session_request(s, who, acknowledgements(s, who, renews)) | {"IsRenewAck": renews}
    s.call_leader(who, "ShareAcknowledge", version, request)


def fetch_from_a_follower(s: ShareSession) -> None:
    request = session_request(s, Sharer("stray"), []) | {"MaxRecords": 1}
    s.ask(s.leader % len(s.cluster.ports) + 1, "ShareFetch", 2, request | {"ShareSessionEpoch": 0})


def disconnect(s: ShareSession) -> None:
    for who in s.pick(s.sharers, [s.pick(*s.sharers)]):
        if who.connection:
            who.connection.close()
            who.connection, who.session_epoch, who.held = None, 0, []
            let_settle()


def describe_offsets(s: ShareSession) -> None:
    group = s.any_group()
    topics = s.pick(None, None, [], [{"TopicName": name, "Partitions": [0]} for name in (s.queue.name, "missing")])
    request = {"Groups": [{"GroupId": group, "Topics": topics}]}
    s.ask(s.coordinator(group), "DescribeShareGroupOffsets", s.version("DescribeShareGroupOffsets"), request)


def change_offsets(s: ShareSession) -> None:
    if s.chance(0.7):
        everyone_leaves(s)
    group, name = s.mostly(s.group, f"{s.prefix}-plain", ""), s.pick(s.queue.name, s.other.name, "missing")
    node = s.coordinator(group)
    if s.chance(0.6):
        starts = [{"PartitionIndex": s.mostly(0, 9), "StartOffset": s.random.randrange(s.queue.ends[0] + 1)}]
        request = {"GroupId": group, "Topics": [{"TopicName": name, "Partitions": starts}]}
        s.ask(node, "AlterShareGroupOffsets", 0, request)
    elif s.chance(0.6):
        s.ask(node, "DeleteShareGroupOffsets", 0, {"GroupId": group, "Topics": [{"TopicName": name}]})
    else:
        s.ask(s.coordinator(s.group), "DeleteGroups", 2, {"GroupsNames": [s.group]})
    let_settle()
    describe_offsets(s)
    heartbeat(s, s.sharers[0], 0, [s.queue.name], s.group, s.cluster.coordinator(s.group))


def ask_about_state(s: ShareSession, node: int, api: str, request: Message) -> None:
    """Kafka does not always join stored batches that are alike and adjacent."""
    version = s.version(api)
    response = s.cluster.call(node, api, version, request)
    if "StateBatches" in (answer := first(response, "Results", "Partitions")):
        answer["StateBatches"] = {
            offset: f"{batch['DeliveryState']} after {batch['DeliveryCount']}"
            for batch in answer["StateBatches"]
            for offset in range(batch["FirstOffset"], batch["LastOffset"] + 1)
        }
    s.note(api, version, request, response)


def read_stored(s: ShareSession) -> None:
    """What the leader has written so far."""
    api = s.pick("ReadShareGroupState", "ReadShareGroupStateSummary")
    request = {"GroupId": s.group, "Topics": [{"TopicId": s.queue.id, "Partitions": [{"Partition": 0}]}]}
    ask_about_state(s, s.share_coordinator(s.group, s.queue.id), api, request)


def state_request(s: ShareSession) -> None:
    """Plays a leader itself, for a group of its own."""

    def state_batch() -> Message:
        begin = s.random.randrange(30)
        ends = {"FirstOffset": begin, "LastOffset": begin + s.random.randrange(12)}
        return ends | {"DeliveryState": s.pick(0, 2, 4), "DeliveryCount": s.pick(1, 2, 3)}

    start: Message = {"StateEpoch": s.pick(-1, 1, 1, 2), "StartOffset": s.pick(-1, 0, 0, 5, 12)}
    leader: Message = {"LeaderEpoch": s.pick(-1, 0, 1, 1, 2)}
    change: Message = {
        "StateBatches": [state_batch() for _ in range(s.pick(0, 1, 3))],
        "DeliveryCompleteCount": s.pick(0, 3),
    }
    api, fields = s.pick(
        *[("InitializeShareGroupState", start), ("ReadShareGroupState", leader)] * 3,
        *[("WriteShareGroupState", start | leader | change)] * 7,
        ("ReadShareGroupStateSummary", leader),
        ("DeleteShareGroupState", {}),
    )
    group, topic_id, index = s.mostly(f"{s.prefix}-state", ""), s.mostly(s.other.id, UNKNOWN_ID), s.mostly(0, 9, -1)
    topics = [{"TopicId": topic_id, "Partitions": s.mostly([{"Partition": index, **fields}], [])}]
    node = s.share_coordinator(group, topic_id, index)
    node = s.mostly(node, node % len(s.cluster.ports) + 1)
    ask_about_state(s, node, api, {"GroupId": group, "Topics": topics})


def find_coordinator(s: ShareSession) -> None:
    key = s.pick(
        "a:b:AAAAAAAAAAAAAAAAAAAAAQ:3", "a:b", " :AAAAAAAAAAAAAAAAAAAAAQ:3", "a:?:3", "a:AAAAAAAAAAAAAAAAAAAAAQ:x"
    )
    version, request = s.pick(5, 6, 6), {"KeyType": SHARE, "CoordinatorKeys": [key]}
    found = first(s.cluster.call(s.any_node(), "FindCoordinator", version, request), "Coordinators")
    s.note("FindCoordinator", version, request, found | {"NodeId": found["NodeId"] in s.cluster.ports})


WEIGHTS: dict[Callable[[ShareSession], None], float] = {
    any_heartbeat: 6,
    describe: 1.5,
    mistake_the_kind: 1.5,
    produce: 7,
    delete_records: 0.4,
    share_fetch: 18,
    share_acknowledge: 14,
    fetch_from_a_follower: 0.3,
    disconnect: 0.6,
    describe_offsets: 2,
    change_offsets: 1,
    read_stored: 4,
    state_request: 8,
    find_coordinator: 0.7,
}


def prepare(cluster: Cluster) -> None:
    requests.prepare(cluster)
    cluster.call(1, "FindCoordinator", 6, {"KeyType": SHARE, "CoordinatorKeys": ["any:AAAAAAAAAAAAAAAAAAAAAQ:0"]})
    cluster.await_topic("__share_group_state", 3)
    let_settle()


def begin(s: ShareSession) -> None:
    for name in (f"{s.prefix}-queue", f"{s.prefix}-other"):
        s.cluster.create_topic(name, [[s.leader]])
        adopt(s, name, [[s.leader]])
    settings = {
        "share.auto.offset.reset": s.pick("earliest", "earliest", "latest", "by_duration:P1DT2H"),
        "share.isolation.level": s.pick("read_committed", "read_uncommitted"),
    }
    configs = [{"Name": name, "Value": value} for name, value in settings.items()]
    resource = {"ResourceType": GROUP_RESOURCE, "ResourceName": s.group, "Configs": configs}
    s.ask(1, "IncrementalAlterConfigs", 1, {"Resources": [resource]})
    plain = {"GroupId": f"{s.prefix}-plain", "Topics": [{"Name": s.queue.name, "Partitions": [{"PartitionIndex": 0}]}]}
    s.ask(s.cluster.coordinator(f"{s.prefix}-plain"), "OffsetCommit", 9, plain)
    let_settle()
    produce(s)
    while not s.sharers[0].member_epoch:
        heartbeat(s, s.sharers[0], 0, [s.queue.name], s.group, s.cluster.coordinator(s.group))


def play(cluster: Cluster, seed: int, now_ms: int) -> Transcript:
    session = ShareSession(cluster, seed, now_ms)
    try:
        begin(session)
        for _ in range(requests.STEPS):
            (request,) = session.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            request(session)
    except (AssertionError, OSError, LookupError) as error:
        session.transcript.add("the end", f"{type(cluster).__name__} gave {error!r}")
    for who in session.sharers:
        if who.connection:
            who.connection.close()
    return session.transcript


@case_named("kafka/share-requests", alone=True)
def random_share_requests(case: Case) -> str:
    # These wait more than the others.
    return requests.compare(case, CONFIG, prepare, play, requests.SEEDS[: max(len(requests.SEEDS) // 4, 1)])
