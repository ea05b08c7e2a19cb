"""Random requests that write and read records, in transactions too."""

from interop.compare.session import Session, Weights, Writer, first, named
from interop.harness import batches
from interop.harness.batches import Producer, Record
from interop.harness.case import wait_for
from interop.harness.cluster import TRANSACTION
from interop.harness.wire import Message

FIRST_WITH_EPOCH_BUMP = {"Produce": 12, "EndTxn": 5, "TxnOffsetCommit": 5}  # KIP-890


def transactional_id(s: Session) -> str:
    return f"{s.prefix.rstrip('x')}-{s.pick('old', 'new')}"


def version_for(s: Session, api: str, id: str | None) -> int:
    """A producer keeps to one version of the transaction protocol, which its name tells."""
    if not id:
        return s.version(api)
    split = FIRST_WITH_EPOCH_BUMP[api]
    return s.version(api, first=split) if id.endswith("new") else s.version(api, last=split - 1)


def writer(s: Session, id: str | None) -> Writer:
    return s.writers.get(id) or Writer(987654, 0, id)


def claim(s: Session, who: Writer) -> Message:
    epoch = s.mostly(who.epoch, max(who.epoch - 1, 0), who.epoch + 1)
    return {"TransactionalId": who.transactional_id, "ProducerId": s.mostly(who.id, 987654), "ProducerEpoch": epoch}


def await_markers(s: Session, id: str) -> None:
    def probe() -> bool:
        described = s.cluster.call(
            s.cluster.coordinator(id, TRANSACTION), "DescribeTransactions", 0, {"TransactionalIds": [id]}
        )
        return not first(described, "TransactionStates")["TransactionState"].startswith("Prepare")

    wait_for("markers", probe, every=0.01)


def init_producer_id(s: Session) -> None:
    id = s.pick(None, transactional_id(s), transactional_id(s))
    request = claim(s, s.writers[id]) if id in s.writers and s.chance(0.4) else {"TransactionalId": id}
    request["TransactionTimeoutMs"] = s.mostly(900000, 0, 900001)
    node = s.coordinator(id, TRANSACTION) if id else s.any_node()
    response = s.ask(node, "InitProducerId", s.version("InitProducerId"), request)
    if response["ErrorCode"] == 0:
        s.writers[id] = Writer(response["ProducerId"], response["ProducerEpoch"], id)
    if id:
        await_markers(s, id)


def damaged(s: Session, batch: bytes) -> bytes:
    flipped = batch[:-1] + bytes([batch[-1] ^ 1])
    return s.mostly(batch, flipped, batch + batch, batch[:-3], b"", (7).to_bytes(8, "big") + batch[8:])


def produce(s: Session) -> None:
    topic, index, node = s.partition()
    who = s.pick(None, *s.writers.values())
    id = who.transactional_id if who else None
    if who and id and id.endswith("old") and s.chance(0.8):
        add_partition(s, who, topic.name, index)
    records = [Record(s.mostly(b"key", None), b"v" * s.mostly(5, 200)) for _ in range(s.pick(1, 2, 3))]
    producer = Producer()
    if who:
        next_sequence = who.sequences.get((topic.name, index), 0)
        sequence = s.mostly(next_sequence, next_sequence + 2, max(next_sequence - len(records), 0), 0)
        producer = Producer(who.id, claim(s, who)["ProducerEpoch"], sequence)
    time = s.now_ms + s.mostly(len(s.transcript.entries) * 10, 10**9)
    batch = damaged(s, batches.build(records, time, producer, s.pick(0, 0, 1) | (batches.TRANSACTIONAL if id else 0)))
    data = [{**named(topic), "PartitionData": [{"Index": index, "Records": batch}]}]
    request = {
        "TransactionalId": id,
        "Acks": s.mostly(s.pick(1, -1), -1 if id else 2),
        "TimeoutMs": 30000,
        "TopicData": data,
    }
    answer = first(s.ask(node, "Produce", version_for(s, "Produce", id), request), "Responses", "PartitionResponses")
    if answer["ErrorCode"] == 0:
        s.await_replication(topic, index, answer["BaseOffset"] + len(records))
        if who:
            who.sequences[topic.name, index] = producer.sequence + len(records)


def add_partition(s: Session, who: Writer, topic: str, index: int) -> None:
    request = {**claim(s, who), "Topics": [{"Name": topic, "Partitions": [index]}]}
    node = s.coordinator(who.transactional_id or "", TRANSACTION)
    version = s.version("AddPartitionsToTxn", last=3)
    s.ask(node, "AddPartitionsToTxn", version, {f"V3AndBelow{key}": value for key, value in request.items()})


def commit_in_transaction(s: Session) -> None:
    id, group = transactional_id(s), f"{s.prefix.rstrip('x')}-solo"
    who = writer(s, id)
    if id.endswith("old") and s.chance(0.8):
        request = {**claim(s, who), "GroupId": group}
        s.ask(s.coordinator(id, TRANSACTION), "AddOffsetsToTxn", s.version("AddOffsetsToTxn"), request)
    topic, index, _ = s.partition()
    offsets = [
        {"Name": topic.name, "Partitions": [{"PartitionIndex": index, "CommittedOffset": s.random.randrange(99)}]}
    ]
    request = {**claim(s, who), "GroupId": group, "Topics": offsets}
    s.ask(s.coordinator(group), "TxnOffsetCommit", version_for(s, "TxnOffsetCommit", id), request)


def end_txn(s: Session) -> None:
    id = transactional_id(s)
    who = writer(s, id)
    request = {**claim(s, who), "Committed": s.chance(0.6)}
    response = s.ask(s.coordinator(id, TRANSACTION), "EndTxn", version_for(s, "EndTxn", id), request)
    if response["ErrorCode"] == 0 and response.get("ProducerEpoch", who.epoch) != who.epoch:
        s.writers[id] = Writer(response["ProducerId"], response["ProducerEpoch"], id)
    await_markers(s, id)


def describe_transactions(s: Session) -> None:
    id = transactional_id(s)
    node = s.coordinator(id, TRANSACTION)
    s.ask(node, "DescribeTransactions", 0, {"TransactionalIds": [s.mostly(id, "")]})
    states = s.pick([], ["Ongoing", "Empty"], ["Odd"])
    s.ask(node, "ListTransactions", 2, {"StateFilters": states, "TransactionalIdPattern": s.mostly(id, "(")})


def describe_producers(s: Session) -> None:
    topic, index, node = s.partition()
    if index < len(topic.replicas) and node in topic.replicas[index]:
        node = topic.replicas[index][0]  # A follower may lag.
    s.ask(node, "DescribeProducers", 0, {"Topics": [{"Name": topic.name, "PartitionIndexes": [index]}]})


def fetch(s: Session) -> None:
    topic, index, node = s.partition()
    if index < len(topic.replicas) and node in topic.replicas[index]:
        node = topic.replicas[index][0]  # Kafka lets a follower answer, as far as it has come (KIP-392).
    asked = {
        "Partition": index,
        "CurrentLeaderEpoch": s.mostly(s.pick(-1, 0), 5),
        "FetchOffset": s.mostly(s.random.randint(0, topic.ends.get(index, 0)), -1, 1000),
        "PartitionMaxBytes": 1 << 20,
    }
    request = {"IsolationLevel": s.pick(0, 1), "Topics": [{**named(topic, "Topic"), "Partitions": [asked]}]}
    request |= s.mostly({}, {"SessionEpoch": 0}, {"SessionId": 77, "SessionEpoch": 1})
    version = s.version("Fetch")
    response = s.cluster.call(node, "Fetch", version, {"ReplicaId": -1, **request})
    if answer := first(response, "Responses", "Partitions"):
        # Kafka also lists aborted transactions that start past the records it sends, and for none, null or [].
        end = max((batch.offset + batch.size for batch in batches.parse(answer["Records"] or b"")), default=0)
        answer["AbortedTransactions"] = [one for one in answer["AbortedTransactions"] or [] if one["FirstOffset"] < end]
    s.note("Fetch", version, request, response)


def list_offsets(s: Session) -> None:
    topic, index, node = s.partition()
    time = s.pick(-1, -1, -2, -4, s.mostly(0, -9))
    asked = {"PartitionIndex": index, "CurrentLeaderEpoch": s.mostly(s.pick(-1, 0), 5), "Timestamp": time}
    topics = [{"Name": topic.name, "Partitions": s.mostly([asked], [asked, asked])}]
    request, version = {"ReplicaId": -1, "IsolationLevel": s.pick(0, 1), "Topics": topics}, s.version("ListOffsets")
    response = s.cluster.call(node, "ListOffsets", version, request)
    for answer in response["Topics"][0]["Partitions"]:
        answer["Timestamp"] = min(answer["Timestamp"], s.now_ms)  # A marker has the broker's time.
    s.note("ListOffsets", version, request, response)


def offset_for_leader_epoch(s: Session) -> None:
    topic, index, node = s.partition()
    asked = {"Partition": index, "CurrentLeaderEpoch": s.mostly(s.pick(-1, 0), 5), "LeaderEpoch": s.pick(-1, 0, 0, 3)}
    request = {"ReplicaId": -1, "Topics": [{"Topic": topic.name, "Partitions": [asked]}]}
    s.ask(node, "OffsetForLeaderEpoch", s.version("OffsetForLeaderEpoch"), request)


def delete_records(s: Session) -> None:
    topic, index, node = s.partition()
    offset = s.mostly(s.random.randint(0, topic.ends.get(index, 0)), -1, -5, 1000)
    request = {
        "Topics": [{"Name": topic.name, "Partitions": [{"PartitionIndex": index, "Offset": offset}]}],
        "TimeoutMs": 30000,
    }
    s.ask(node, "DeleteRecords", s.version("DeleteRecords"), request)


WEIGHTS: Weights = {
    init_producer_id: 5,
    produce: 22,
    commit_in_transaction: 3,
    end_txn: 6,
    describe_transactions: 2,
    describe_producers: 2,
    fetch: 10,
    list_offsets: 5,
    offset_for_leader_epoch: 1.5,
    delete_records: 1,
}
