"""Kafka Streams, Connect, MirrorMaker 2 and Spring Kafka, unchanged, each through the death of a broker."""

from collections import Counter
from collections.abc import Callable

from interop.cases.clients import PARTITIONS, SCENARIO
from interop.harness.case import Case, Program, case_named, expect_equal, free_ports, wait_for
from interop.harness.cluster import TRANSACTION
from interop.harness.components import java
from interop.harness.served import Served, http

ORDERS = [f"shop-{number}" for number in range(120)]
BEFORE, AFTER = ORDERS[:60], ORDERS[60:]


def spread(kafka: Served, topic: str, values: list[str]) -> None:
    for index in range(PARTITIONS):
        kafka.produce(topic, values[index::PARTITIONS], index)


def await_values(what: str, program: Program, found: Callable[[], list[str]], wanted: list[str]) -> None:
    """At least once each, and nothing else."""

    def probe() -> bool:
        program.lines()
        return set(found()) >= set(wanted)

    wait_for(what, probe, seconds=400, every=1)
    expect_equal(f"foreign values among {what}", set(found()) - set(wanted), set())


@case_named("frameworks/streams")
def streams(case: Case) -> None:
    kafka = Served(case, {"topics": {"words": {"partitions": PARTITIONS, "replicas": 3}, "counts": {"replicas": 3}}})
    application = case.start("streams", [*java("kafka", "WordCount"), kafka.bootstrap])
    written = Counter[str]()

    def write(rounds: int) -> None:
        words = ["to", "be", "or", "not", "to", "be", "so"] * rounds
        spread(kafka, "words", words)
        written.update(words)

    def counts() -> dict[str, int]:
        application.lines()
        return {word: int(count) for word, count in map(str.split, kafka.values("counts"))}

    def open_transactions(node: int) -> list[dict[str, str]]:
        return list(kafka.call(node, "ListTransactions", 0, {"StateFilters": ["Ongoing"]})["TransactionStates"])

    def catch_transaction() -> str | None:
        write(1)
        return next((one["TransactionalId"] for node in kafka.up() for one in open_transactions(node)), None)

    write(10)
    wait_for("the first counts", lambda: counts() == written, seconds=400, every=1)
    kafka.do("kill", kafka.coordinator(wait_for("an open transaction", catch_transaction, every=0.03), TRANSACTION))
    write(10)
    wait_for("the last counts", lambda: counts().get("so", 0) >= written["so"] and counts() == written, 400, every=1)


@case_named("frameworks/connect")
def connect(case: Case) -> None:
    kafka = Served(case, SCENARIO)
    (port,) = free_ports(1)
    settings = {
        "bootstrap.servers": kafka.bootstrap,
        "group.id": "connect",
        "listeners": f"http://127.0.0.1:{port}",
        "plugin.discovery": "service_load",
        **{f"{part}.converter": "org.apache.kafka.connect.storage.StringConverter" for part in ("key", "value")},
        **{f"{kind}.storage.topic": f"connect-{kind}" for kind in ("config", "offset", "status")},
    }
    command = java("kafka", "org.apache.kafka.connect.cli.ConnectDistributed")
    worker = case.start("connect", [*command, case.write_properties("worker", settings)])
    source, sink = case.folder / "source.txt", case.folder / "sink.txt"
    source.write_text("\n".join([*BEFORE, ""]))
    sink.touch()

    def add(name: str, config: dict[str, str]) -> None:
        config["connector.class"] = f"org.apache.kafka.connect.file.FileStream{name}Connector"
        put = f"/connectors/{name}/config"
        wait_for(f"the {name} connector", lambda: worker.lines() is not None and http(port, "PUT", put, config), 400, 2)

    add("Source", {"file": str(source), "topic": "payments"})
    add("Sink", {"file": str(sink), "topics": "payments"})
    await_values("the first lines", worker, lambda: sink.read_text().split(), BEFORE)
    kafka.do("kill", kafka.leader("payments"))
    with source.open("a") as file:
        file.write("\n".join([*AFTER, ""]))
    await_values("all lines", worker, lambda: sink.read_text().split(), ORDERS)


@case_named("frameworks/mirror-maker-2")
def mirror_maker(case: Case) -> None:
    source, target = Served(case, SCENARIO, name="a"), Served(case, {}, name="b")
    settings = {
        "clusters": "a,b",
        "a.bootstrap.servers": source.bootstrap,
        "b.bootstrap.servers": target.bootstrap,
        "a->b.enabled": True,
        "a->b.topics": "orders",
        "b->a.emit.heartbeats.enabled": False,
        "replication.factor": 3,
        "plugin.discovery": "service_load",
    }
    command = java("kafka", "org.apache.kafka.connect.mirror.MirrorMaker")
    mirror = case.start("mirror", [*command, case.write_properties("mirror", settings)])

    def mirrored() -> list[str]:
        exists = target.topic("a.orders")["Partitions"]
        return [value for index in range(PARTITIONS) for value in target.values("a.orders", index)] if exists else []

    spread(source, "orders", BEFORE)
    await_values("the first copies", mirror, mirrored, BEFORE)
    source.do("kill", source.leader("orders"))
    target.do("kill", target.leader("a.orders", 1))
    spread(source, "orders", AFTER)
    await_values("all copies", mirror, mirrored, ORDERS)


@case_named("frameworks/spring-kafka")
def spring(case: Case) -> None:
    kafka = Served(case, SCENARIO)
    listener = case.start("spring", [*java("spring", "SpringListener"), kafka.bootstrap])
    spread(kafka, "orders", BEFORE)
    await_values("the first orders", listener, listener.lines, BEFORE)
    kafka.do("kill", kafka.coordinator("billing"))
    spread(kafka, "orders", AFTER)
    await_values("all orders", listener, listener.lines, ORDERS)
    wait_for("commits", lambda: sum(kafka.committed("billing", "orders", PARTITIONS)) == len(ORDERS))
