"""The same faults under Kafka and under Klamm. Each reports what a client saw, and the reports must be equal."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fnmatch import fnmatch
from os import environ

from interop.compare.group_requests import SHARED_TOPIC
from interop.compare.requests import prepare
from interop.compare.session import first
from interop.compare.transcript import differences
from interop.harness.batches import Producer
from interop.harness.case import Case, case_named, wait_for
from interop.harness.cluster import TRANSACTION, Cluster, produce_answer, produce_request
from interop.harness.real import RealKafka
from interop.harness.served import Served
from interop.harness.wire import Connection, Message

CONFIG = {
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "replica.lag.time.max.ms": 10000,
    "auto.leader.rebalance.enable": False,
}
SAFE = {"min.insync.replicas": "2"}
# Longer than a follower's fetch waits, so that none is out any more when the next record comes.
LAST_FETCH = 1.5
COORDINATOR_ERRORS = (14, 15, 16, 51)

SCENARIOS: dict[str, Callable[[Cluster, str], Message]] = {}


def scenario(play: Callable[[Cluster, str], Message]) -> None:
    SCENARIOS[play.__name__.replace("_", "-")] = play


def write(kafka: Cluster, node: int, request: Message, version: int = 9) -> list[int]:
    """The error code and the offset."""
    answer = produce_answer(kafka.call(node, "Produce", version, request))
    return [answer["ErrorCode"], answer["BaseOffset"]]


def state(kafka: Cluster, topic: str) -> Message:
    described = kafka.call(kafka.up()[-1], "DescribeTopicPartitions", 0, {"Topics": [{"Name": topic}]})
    partition = first(described, "Topics", "Partitions")
    sets = {key: sorted(partition[key]) for key in ("IsrNodes", "EligibleLeaderReplicas")}
    return {"leader": partition["LeaderId"], "epoch": partition["LeaderEpoch"], **sets}


def await_state(kafka: Cluster, topic: str, key: str, value: object) -> Message:
    return wait_for(
        f"{key} of {topic} to be {value}", lambda: (now := state(kafka, topic))[key] == value and now or None
    )


def at_coordinator(kafka: Cluster, key: str, api: str, version: int, request: Message, kind: int = 0) -> Message:
    """Retries as a client does."""

    def attempt() -> Message | None:
        response = kafka.call(kafka.coordinator(key, kind), api, version, request)
        codes = [
            part["ErrorCode"] for part in (response, first(response, "Topics", "Partitions")) if "ErrorCode" in part
        ]
        return None if set(codes) & set(COORDINATOR_ERRORS) else response

    return wait_for(api, attempt)


def new_producer(kafka: Cluster, id: str, transactional: bool = False) -> Producer:
    request = {"TransactionalId": id if transactional else None, "TransactionTimeoutMs": 900000}
    granted = at_coordinator(kafka, id, "InitProducerId", 5, request, TRANSACTION)
    return Producer(granted["ProducerId"], granted["ProducerEpoch"], 0)


def end_transaction(kafka: Cluster, id: str, producer: Producer, commit: bool) -> int:
    request = {"TransactionalId": id, "ProducerId": producer.id, "ProducerEpoch": producer.epoch, "Committed": commit}
    return int(at_coordinator(kafka, id, "EndTxn", 5, request, TRANSACTION)["ErrorCode"])


@scenario
def leader_killed(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2, 3]], SAFE)
    request = produce_request(topic, ["a", "b"], producer=new_producer(kafka, topic))
    seen: Message = {"write": write(kafka, 1, request)}
    kafka.do("kill", 1)
    killed = time.monotonic()
    seen["retry at the next leader"] = write(kafka, kafka.leader(topic), request)
    seen |= {"waits for the session to end": time.monotonic() - killed > 5, "without it": state(kafka, topic)}
    kafka.produce(topic, ["c"])
    kafka.recover()
    return seen | {"with it back": state(kafka, topic), "log": kafka.values(topic)}


@scenario
def leader_stopped(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[2, 3, 1]], SAFE)
    kafka.produce(topic, ["a"])
    kafka.do("stop", 2)
    kafka.leader(topic)
    return {"without it": state(kafka, topic), "write": write(kafka, 3, produce_request(topic, ["b"]))}


@scenario
def leader_frozen(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2, 3]], SAFE)
    kafka.produce(topic, ["a"])
    with closing(Connection(kafka.ports[1])) as stale:
        kafka.do("pause", 1)
        kafka.produce(topic, ["b"])
        stale.send("Produce", 9, produce_request(topic, ["late"]))
        kafka.recover()
        refusal = produce_answer(stale.receive())["ErrorCode"]
    return {"write to the old leader": refusal, "afterwards": state(kafka, topic), "log": kafka.values(topic)}


@scenario
def follower_frozen(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[3, 2, 1]], SAFE)
    kafka.do("pause", 1)
    seen: Message = {"write": write(kafka, 3, produce_request(topic, ["ghost"], timeout_ms=1000))}
    seen["readable at once"] = kafka.values(topic)
    seen["shrunk"] = await_state(kafka, topic, "IsrNodes", [2, 3])
    return seen | {"readable then": wait_for("the high watermark", lambda: kafka.values(topic))}


@scenario
def below_minimum_isr(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[3, 2]], SAFE)
    kafka.produce(topic, ["a"])
    kafka.do("pause", 2)
    seen: Message = {"write in flight": write(kafka, 3, produce_request(topic, ["b"], timeout_ms=40000))}
    seen["shrunk"] = await_state(kafka, topic, "IsrNodes", [3])
    seen |= {f"acks={acks}": write(kafka, 3, produce_request(topic, [f"acks={acks}"], acks)) for acks in (-1, 1)}
    seen["readable"] = kafka.values(topic)
    kafka.recover()
    wait_for("the high watermark", lambda: kafka.end_offset(topic) > 2)
    return seen | {"log": kafka.values(topic)}


@scenario
def acks_one_lost(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2]])
    kafka.produce(topic, ["a"])
    kafka.do("pause", 2)
    time.sleep(LAST_FETCH)
    acked = write(kafka, 1, produce_request(topic, ["lost"], acks=1))
    kafka.do("kill", 1)
    kafka.do("resume", 2)
    kafka.produce(topic, ["b"])
    kafka.recover()
    return {"write": acked, "afterwards": state(kafka, topic), "log": kafka.values(topic)}


def last_in_sync_replica_dies(kafka: Cluster, topic: str, unclean: str) -> Message:
    kafka.create_topic(topic, [[1, 2]], {"unclean.leader.election.enable": unclean})
    kafka.produce(topic, ["a"])
    kafka.do("pause", 2)
    await_state(kafka, topic, "IsrNodes", [1])
    kafka.produce(topic, ["alone"])
    kafka.do("kill", 1)
    kafka.do("resume", 2)
    wait_for("broker 2", lambda: {one["NodeId"] for one in kafka.call(3, "Metadata", 1, {})["Brokers"]} == {2, 3})
    if unclean == "true":
        kafka.produce(topic, ["b"])
    seen = {"leader without it": state(kafka, topic)["leader"]}
    kafka.recover()
    return seen | {"leader with it back": kafka.leader(topic), "log": kafka.values(topic)}


@scenario
def unclean_election(kafka: Cluster, topic: str) -> Message:
    return last_in_sync_replica_dies(kafka, topic, "true")


@scenario
def no_unclean_election(kafka: Cluster, topic: str) -> Message:
    return last_in_sync_replica_dies(kafka, topic, "false")


@scenario
def group_coordinator_killed(kafka: Cluster, group: str) -> Message:
    member: Message = {"GroupId": group, "MemberId": "m"}
    joining = {"RebalanceTimeoutMs": 60000, "SubscribedTopicNames": [SHARED_TOPIC], "TopicPartitions": []}
    epoch = at_coordinator(kafka, group, "ConsumerGroupHeartbeat", 1, member | joining)["MemberEpoch"]
    offsets = [{"Name": SHARED_TOPIC, "Partitions": [{"PartitionIndex": 0, "CommittedOffset": 7}]}]
    at_coordinator(kafka, group, "OffsetCommit", 9, {**member, "GenerationIdOrMemberEpoch": epoch, "Topics": offsets})
    kafka.do("kill", kafka.coordinator(group))
    beat = at_coordinator(kafka, group, "ConsumerGroupHeartbeat", 1, {**member, "MemberEpoch": epoch})
    return {"heartbeat": [beat["ErrorCode"], beat["MemberEpoch"]], "offset": kafka.committed(group, SHARED_TOPIC)}


@scenario
def transaction_coordinator_killed(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2, 3]], SAFE)
    producer = new_producer(kafka, topic, transactional=True)
    seen: Message = {"write": write(kafka, 1, produce_request(topic, ["a"], -1, 30000, producer, topic), 12)}
    kafka.do("kill", kafka.coordinator(topic, TRANSACTION))
    seen |= {"readable": kafka.values(topic), "commit": end_transaction(kafka, topic, producer, commit=True)}
    return seen | {"log": wait_for("the marker", lambda: kafka.values(topic))}


@scenario
def response_lost(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2, 3]], SAFE)
    seen: Message = {}
    for value, producer in (("plain", None), ("idempotent", new_producer(kafka, topic))):
        request, end = produce_request(topic, [value], producer=producer), kafka.end_offset(topic)
        with closing(Connection(kafka.losing_response(1))) as connection:
            connection.send("Produce", 9, request)
            wait_for("the first copy", lambda: kafka.end_offset(topic) > end)  # noqa: B023
        seen[f"{value} retry"] = write(kafka, 1, request)
    return seen | {"log": kafka.values(topic)}


@scenario
def write_arrives_after_abort(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[1, 2, 3]], SAFE)
    producer = new_producer(kafka, topic, transactional=True)
    write(kafka, 1, produce_request(topic, ["a"], -1, 30000, producer, topic), 12)
    with closing(Connection(kafka.delaying_request(1, seconds=8))) as late:
        late.send("Produce", 12, produce_request(topic, ["late"], -1, 30000, producer._replace(sequence=1), topic))
        seen: Message = {"abort": end_transaction(kafka, topic, producer, commit=False)}
        seen["late write"] = produce_answer(late.receive())["ErrorCode"]
    return seen | {"log": [batch.marker or batch.size for batch in kafka.log(topic)]}


@scenario
def quorum_lost(kafka: Cluster, topic: str) -> Message:
    kafka.create_topic(topic, [[3]])
    for node in (1, 2):
        kafka.do("pause", node)
    time.sleep(12)
    seen: Message = {"write": write(kafka, 3, produce_request(topic, ["a"]))}
    seen["brokers listed"] = len(kafka.call(3, "Metadata", 1, {})["Brokers"])
    try:
        request = {"Topics": [{"Name": f"{topic}-2", "NumPartitions": 1, "ReplicationFactor": 1}], "timeoutMs": 60000}
        return seen | {"new topic": kafka.call(3, "CreateTopics", 2, request, seconds=5)}
    except TimeoutError:
        return seen | {"new topic": "no answer"}


def play(kafka: Cluster, name: str) -> Message:
    try:
        return SCENARIOS[name](kafka, name)
    except (AssertionError, OSError) as error:
        return {"failure": f"{type(kafka).__name__} gave {error!r}"}
    finally:
        kafka.recover()


@case_named("kafka/faults", alone=True)
def faults(case: Case) -> str:
    clusters = [RealKafka(case, CONFIG), Served(case, {"cluster": {"controllers": "combined", "config": CONFIG}})]
    names = [name for name in SCENARIOS if fnmatch(name, environ.get("FAULTS", "*"))]
    failures = []
    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, clusters))
        for name in names:
            kafka, klamm = pool.map(play, clusters, [name] * 2)
            found = differences(kafka, klamm)
            print(f"     {name}: {'DIFFERS ' + '; '.join(found) if found else kafka}", flush=True)
            failures += [name] * bool(found)
    assert names and not failures, f"these differ: {failures}"
    return f"{len(names)} scenarios agree"
