"""Each client produces, consumes in a group of two, outlives a broker, and commits and aborts a transaction.

A client's program is run as `PROGRAM MODE BOOTSTRAP TOPIC`:
  produce   sends each line of its input, and ends once all are answered
  consume   prints each value as a member of the group `billing`, commits, and leaves at SIGTERM
  transact  aborts the value `aborted`, then commits `committed`
"""

import signal
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from interop.harness.case import CASES, Case, Command, Entry, Program, case_named, expect_equal, wait_for
from interop.harness.components import SOURCE, go, java, node_project
from interop.harness.served import Served

PARTITIONS = 3
SCENARIO = {
    "topics": {
        "orders": {"assignment": [[1, 2, 3], [2, 3, 1], [3, 1, 2]], "config": {"min.insync.replicas": 2}},
        "payments": {"partitions": 1, "replicas": 3},
    }
}


class Client(NamedTuple):
    command: Callable[[str, str, str], Command]
    codec: str
    protocol: str = "classic"


def program(start: Callable[[], Command], *settings: str) -> Callable[[str, str, str], Command]:
    return lambda *arguments: [*start(), *arguments, *settings]


def python(script: str) -> Callable[[], Command]:
    return lambda: [sys.executable, SOURCE / "python" / script]


def java_client(version: str, codec: str, protocol: str = "classic") -> Client:
    settings = ["acks=all", "enable.idempotence=true", f"compression.type={codec}", f"group.protocol={protocol}"]
    settings += ["group.id=billing", "auto.offset.reset=earliest", "enable.auto.commit=false"]
    return Client(program(lambda: java(f"clients-{version}", "Client"), *settings), codec, protocol)


def kcat(mode: str, bootstrap: str, topic: str) -> Command:
    modes = {
        "produce": ["-P", "-t", topic, "-z", "lz4", "-Xenable.idempotence=true", "-Xsticky.partitioning.linger.ms=0"],
        "consume": ["-u", "-Xauto.offset.reset=earliest", "-Xauto.commit.interval.ms=500", "-G", "billing", topic],
        "transact": ["-P", "-t", topic, "-Xtransactional.id=shop"],
    }
    return ["kcat", "-E", "-b", bootstrap, *modes[mode]]


CLIENTS = {
    "kcat": Client(kcat, "lz4"),
    "confluent-kafka": Client(program(python("with_confluent_kafka.py"), "classic"), "zstd"),
    "confluent-kafka-kip-848": Client(program(python("with_confluent_kafka.py"), "consumer"), "zstd", "consumer"),
    "kafka-python": Client(program(python("with_kafka_python.py")), "gzip"),
    "java-1.1.1": java_client("1.1.1", "gzip"),
    "java-2.8": java_client("2.8.2", "snappy"),
    "java-4.2": java_client("4.2.1", "lz4"),
    "java-4.2-kip-848": java_client("4.2.1", "zstd", "consumer"),
    "franz-go": Client(program(lambda: go("franz")), "snappy"),
    "sarama": Client(program(lambda: go("sarama")), "lz4"),
    "kafkajs": Client(program(lambda: ["node", node_project("node", SOURCE / "node") / "client.js"]), "gzip"),
}


def printed(programs: list[Program]) -> set[str]:
    return {line for one in programs for line in one.lines()}


def members(kafka: Served, protocol: str) -> int:
    """Of the group, if it is stable under that protocol."""
    node = kafka.coordinator("billing")
    if protocol == "classic":
        (group,) = kafka.call(node, "DescribeGroups", 0, {"Groups": ["billing"]})["Groups"]
    else:
        (group,) = kafka.call(node, "ConsumerGroupDescribe", 0, {"GroupIds": ["billing"]})["Groups"]
    return len(group["Members"]) if group["GroupState"] == "Stable" else 0


def outlive_a_broker(case: Case, kafka: Served, client: Client) -> None:
    # Long values, because kcat reads its input in blocks, and repetitive ones, so that compressing pays.
    values = [f"shop-{number}-{'x' * 200}" for number in range(400)]
    producer = case.start("produce", client.command("produce", kafka.bootstrap, "orders"))
    consumers = [case.start("consume", client.command("consume", kafka.bootstrap, "orders")) for _ in range(2)]
    wait_for("a group of two", lambda: printed(consumers) or members(kafka, client.protocol) == 2)
    producer.feed(values[:200])
    wait_for("the first records", lambda: len(printed([producer, *consumers]) & set(values)) > 150)

    # This one broker leads a partition and coordinates the group.
    kafka.do("kill", kafka.coordinator("billing"))
    producer.feed(values[200:])
    producer.finish()
    wait_for("every record", lambda: len(printed(consumers)) >= len(values))
    expect_equal("unread or foreign records", printed(consumers) ^ set(values), set())

    ends = [kafka.end_offset("orders", index) for index in range(PARTITIONS)]
    expect_equal("stored records", sum(ends), len(values))
    wait_for("commits", lambda: [max(offset, 0) for offset in kafka.committed("billing", "orders", PARTITIONS)] == ends)
    wait_for("the group of two again", lambda: members(kafka, client.protocol) == 2)
    codecs = {batch.codec for index in range(PARTITIONS) for batch in kafka.log("orders", index)}
    assert client.codec in codecs, f"stored as {codecs}, not {client.codec}"
    for consumer in consumers:
        consumer.terminate()


def transact(case: Case, kafka: Served, client: Client) -> None:
    command = client.command("transact", kafka.bootstrap, "payments")
    if client.command is kcat:
        # It aborts at a signal, which it notices with the next block of input, and commits at the end of its input.
        aborting = case.start("abort", command)
        aborting.feed(["aborted"] * 200)
        wait_for("an open transaction", lambda: kafka.log("payments"))
        aborting.process.send_signal(signal.SIGINT)
        aborting.process.communicate()
        committing = case.start("commit", command)
        committing.feed(["committed"])
        committing.finish()
    else:
        case.start("transact", command).finish()
    wait_for("both markers", lambda: [one.marker for one in kafka.log("payments") if one.marker] == ["abort", "commit"])
    assert not kafka.log("payments")[0].marker, "the aborted record never reached the log"
    expect_equal("committed values", kafka.values("payments"), ["committed"])


def exercise(client: Client, case: Case) -> None:
    kafka = Served(case, SCENARIO)
    transact(case, kafka, client)
    outlive_a_broker(case, kafka, client)


CASES.update({f"clients/{name}": Entry(partial(exercise, client)) for name, client in CLIENTS.items()})


@case_named("clients/migration")
def migrate_and_go_back(case: Case) -> None:
    """A group of a Java and a librdkafka member is rolled to the consumer protocol and back, one member at a time."""
    quick = {"group.consumer.min.heartbeat.interval.ms": 500, "group.consumer.heartbeat.interval.ms": 500}
    kafka = Served(case, {**SCENARIO, "cluster": {"config": quick}})
    producer = case.start("produce", CLIENTS["confluent-kafka"].command("produce", kafka.bootstrap, "orders"))
    values: list[str] = []
    read_by_leavers: list[str] = []

    def start(name: str) -> Program:
        return case.start("consume", CLIENTS[name].command("consume", kafka.bootstrap, "orders"))

    def read() -> list[str]:
        return read_by_leavers + [line for consumer in running.values() for line in consumer.lines()]

    def read_on(protocol: str) -> None:
        wait_for(f"a stable {protocol} group of two", lambda: members(kafka, protocol) == 2)
        values.extend([f"shop-{len(values) + number}" for number in range(30)])
        producer.feed(values[-30:])
        wait_for("every record", lambda: set(read()) == set(values))

    running = {name: start(name) for name in ("java-4.2", "confluent-kafka")}
    read_on("classic")
    for suffix, protocols in (("-kip-848", ("consumer", "consumer")), ("", ("consumer", "classic"))):
        for name, protocol in zip(running, protocols, strict=True):
            read_by_leavers += running[name].lines()
            running[name].terminate()
            running[name] = start(name + suffix)
            read_on(protocol)
    expect_equal("records that were read twice", len(read()) - len(values), 0)
    producer.finish()
    for consumer in running.values():
        consumer.terminate()
