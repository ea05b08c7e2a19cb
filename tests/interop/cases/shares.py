"""Each client that has a share consumer works off a queue through a broker's death, and Kafka's tools manage the group.

A client's program is run as `PROGRAM BOOTSTRAP TOPIC`. As a member of the share group `workers` it prints each value
with its delivery count. It releases the value `poison`, and accepts the others.
"""

from collections.abc import Callable
from functools import partial

from interop.cases import clients
from interop.cases.tools import Shell
from interop.harness.case import CASES, Case, Command, Entry, Program, case_named, expect_equal, wait_for
from interop.harness.components import go, java
from interop.harness.served import Served

DELIVERY_LIMIT = 5
SCENARIO = {**clients.SCENARIO, "groups": {"workers": {"config": {"share.auto.offset.reset": "earliest"}}}}
SHARE_CLIENTS: dict[str, Callable[[], Command]] = {
    "java-4.2": lambda: java("clients-4.2.1", "ShareClient"),
    "confluent-kafka": clients.python("share_with_confluent_kafka.py"),
    "franz-go": lambda: go("franzshare"),
}


def deliveries(programs: list[Program]) -> list[tuple[str, int]]:
    return [(value, int(count)) for program in programs for value, count in map(str.split, program.lines())]


def members_with_partitions(kafka: Served) -> int:
    (group,) = kafka.call(kafka.coordinator("workers"), "ShareGroupDescribe", 1, {"GroupIds": ["workers"]})["Groups"]
    return sum(bool(member["Assignment"]["TopicPartitions"]) for member in group["Members"])


def lags(kafka: Served) -> list[int]:
    request = {"Groups": [{"GroupId": "workers", "Topics": None}]}
    (group,) = kafka.call(kafka.coordinator("workers"), "DescribeShareGroupOffsets", 1, request)["Groups"]
    return [partition["Lag"] for topic in group["Topics"] for partition in topic["Partitions"]]


def work_off(kafka: Served, consumers: list[Program], name: str) -> set[str]:
    """Fills each partition, and waits until the share coordinators have nothing left of it."""
    values: set[str] = set()
    for index in range(clients.PARTITIONS):
        for lot in range(4):
            batch = [f"{name}-{index}-{lot}-{number}" for number in range(20)]
            kafka.produce("orders", batch, index)
            values.update(batch)
    wait_for(f"the {name} records", lambda: values <= {value for value, _ in deliveries(consumers)})
    wait_for("their acknowledgements", lambda: lags(kafka) == [0] * clients.PARTITIONS)
    return values


def outlive_a_broker(command: Callable[[], Command], case: Case) -> None:
    kafka = Served(case, SCENARIO)
    consumers = [case.start("consume", [*command(), kafka.bootstrap, "orders"]) for _ in range(2)]
    wait_for("a group of two", lambda: deliveries(consumers) or members_with_partitions(kafka) == 2)
    kafka.produce("orders", ["poison"])
    early = work_off(kafka, consumers, "early")
    poisoned = sorted(count for value, count in deliveries(consumers) if value == "poison")
    expect_equal("deliveries of the released record", poisoned, list(range(1, DELIVERY_LIMIT + 1)))

    # This one broker leads a partition, coordinates the group, and has a third of the state topic.
    kafka.do("kill", kafka.coordinator("workers"))
    late = work_off(kafka, consumers, "late")
    values = [value for value, _ in deliveries(consumers)]
    expect_equal("unread or foreign records", set(values) ^ early ^ late, {"poison"})
    expect_equal(
        "deliveries of what was done with", sum(value not in late for value in values), len(early) + DELIVERY_LIMIT
    )
    assert all(consumer.lines() for consumer in consumers), "one consumer did all the work"


CASES.update({f"shares/{name}": Entry(partial(outlive_a_broker, command)) for name, command in SHARE_CLIENTS.items()})


@case_named("tools/share-groups")
def share_groups(case: Case) -> None:
    kafka = Served(case, SCENARIO, "--export", "export")
    shell = Shell(case, kafka)
    tool = partial(shell, "consumer.group.ShareGroupCommand")
    consume = partial(shell, "consumer.ConsoleShareConsumer")
    kafka.produce("payments", ["a", "b", "c"])
    expect_equal("the console", consume("--topic payments --group workers --max-messages 3"), ["a", "b", "c"])

    member = case.start("consume", [*SHARE_CLIENTS["confluent-kafka"](), kafka.bootstrap, "payments"])
    kafka.produce("payments", ["d"])
    wait_for("a member", lambda: member.lines() == ["d 1"] and lags(kafka) == [0])
    tool("--list --state", r"workers\s+Stable")
    tool("--describe --group workers --members --verbose", r"workers\s.*rdkafka.*payments:0")
    tool("--describe --group workers --state", r"workers\s+127.0.0.1:\d+\s+\(\d\)\s+Stable\s+1")
    tool("--describe --group workers --offsets", r"workers\s+payments\s+0\s+3\s+0")
    member.terminate()
    wait_for("an empty group", lambda: members_with_partitions(kafka) == 0)

    tool("--reset-offsets --group workers --topic payments --to-earliest --execute", r"workers\s+payments\s+0\s+0")
    expect_equal("after a reset", consume("--topic payments --group workers --max-messages 4"), ["a", "b", "c", "d"])
    tool("--delete-offsets --group workers --topic payments", r"payments\s+Successful")
    expect_equal("lags without offsets", lags(kafka), [])
    tool("--delete --group workers", "successful")
    expect_equal("groups", tool("--list"), [])

    kafka.program.terminate()
    for topic, decoder, shows in (
        (
            "__consumer_offsets",
            "offsets",
            ['"subscribedTopicNames":["payments"]', '"initializedTopics":[{', '"partitions":[0]'],
        ),
        (
            "__share_group_state",
            "share-group-state",
            ['"createTimestamp"', '"lastOffset":2,"deliveryState":2,"deliveryCount":1'],
        ),
    ):
        files = ",".join(str(path) for path in case.folder.rglob(f"{topic}-*/*.log") if path.stat().st_size)
        command = [*java("kafka", "kafka.tools.DumpLogSegments"), f"--{decoder}-decoder", "--files", files]
        text = "\n".join(case.start("dump", command).finish())
        assert all(shown in text for shown in shows) and "Error" not in text, f"{topic} reads as {text[:2000]}"
